import type { Sources } from "../../../../credentials/encryption/request.ts";
import { keysOf, NO_ENCRYPTION, type Rules } from "../../../../credentials/encryption/rules.ts";
import { describeRef, secretRef } from "../../../../kube/objects.ts";
import { ENCRYPTION_CONFIG, NAMESPACE } from "../../names.ts";
import { flagOf } from "../../observe/installation.ts";
import type { DecideContext } from "../context.ts";
import { converted, parseRules, tryParseRules } from "./configuration.ts";

export const LIVE_SECRET = describeRef(secretRef(NAMESPACE, ENCRYPTION_CONFIG.name));
const SECRET_VALUE = /(?<=secret["']?\s*:\s*["']?)[A-Za-z0-9+/]{22,}=*/g;

/** A damaged Secret is repaired, unless that would wipe out a key that is held nowhere else. */
function liveRules(text: string | undefined, held: readonly string[]): Rules | undefined {
  if (text === undefined) return undefined;
  const holdsMore = text.match(SECRET_VALUE)?.some((secret) => !held.some((one) => one.startsWith(secret)));
  const remedy = ". It holds a key that the state lacks, so correct it, or keep a copy and delete it.";
  return holdsMore ? parseRules(text, LIVE_SECRET, remedy) : tryParseRules(text);
}

/** Every place that holds or names an encryption key of Gardener's API server. */
export function encryptionSources({ observed, restored, known }: DecideContext): Sources {
  const { state, record, deployments, liveKeys, liveEncryption, trace } = observed;
  const stored = state && converted(state.encryption, (text) => parseRules(text, "the state"));
  const held = [...keysOf(stored?.active, stored?.change?.target), ...(stored?.retired ?? [])].map((key) => key.secret);

  const mounted = (text: string | undefined): Rules | undefined => {
    if (deployments.apiserver && flagOf(deployments.apiserver, "encryption-provider-config") === undefined)
      return NO_ENCRYPTION;
    return stored || text === undefined ? liveRules(text, held) : parseRules(text, "the running installation");
  };
  return {
    stored,
    mounted: mounted(liveKeys.encryption),
    secret: liveRules(liveEncryption, held),
    restored: restored && {
      rules: restored.encryption === undefined ? undefined : parseRules(restored.encryption, "restoreFrom"),
      retired: restored.retired,
    },
    record: record && {
      needed: record.encryptionKeys,
      retired: record.retiredEncryptionKeys ?? [],
      rotationId: record.encryptionRotationId,
    },
    known,
    trace,
  };
}
