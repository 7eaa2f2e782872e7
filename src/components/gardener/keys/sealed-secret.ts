// age gives another text each time that it seals. So the cluster keeps the last text, which is used for as long as the
// keys and the recipients stay the same. The backup agent's pods mount the same Secret.
import type { V1Secret } from "@kubernetes/client-node";
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { SECRET_FILES } from "../../../backup-agent/index.ts";
import { parseYaml } from "../../../imports/index.ts";
import { digestOf, secretText } from "../../../kube/index.ts";
import { secret, type Secret } from "../../../manifests/index.ts";
import type { LiveObjects } from "../../../operation/index.ts";
import { NAMESPACE, SEALED_EXPORTS } from "../common/names.ts";
import { copyText, keysText, sealKeys, type SealedPart } from "./seal.ts";

/** Covers the keys, the recipients and the text, so an edited Secret is never used. */
const DIGEST = "digest";

export interface Sealed {
  part: SealedPart;
  /** For the backup store. */
  text: string;
  secret: Secret;
}

export type Sealer = (exports: Exports, live: LiveObjects) => Promise<Sealed>;

/** Gives a function that returns the same result for the same keys, in this run and in later runs. */
export function sealerFor(recipients: readonly string[]): Sealer {
  const madeNow = new Map<string, string>();

  return async (exports, live) => {
    const keys = await keysText(exports);
    const digestFor = (text: string): string => digestOf([keys, recipients, text]);
    const kept = live.get<V1Secret>("runtime", SEALED_EXPORTS);
    let text = secretText(kept, SECRET_FILES.sealedExports) ?? "";
    if (secretText(kept, DIGEST) !== digestFor(text)) {
      text = madeNow.get(keys) ?? copyText(await sealKeys(exports, recipients));
      madeNow.set(keys, text);
    }
    const values = { [SECRET_FILES.sealedExports]: text, [DIGEST]: digestFor(text) };
    return {
      part: parseYaml(text) as SealedPart,
      text,
      secret: secret({ name: SEALED_EXPORTS.name, namespace: NAMESPACE }, values),
    };
  };
}
