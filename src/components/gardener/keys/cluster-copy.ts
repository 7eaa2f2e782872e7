// The cluster's copy of the sealed exports. It outlasts a lost state, and may then be the last copy of some keys.
import type { V1Secret } from "@kubernetes/client-node";
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { SECRET_FILES } from "../../../backup-agent/index.ts";
import { parseYaml } from "../../../imports/index.ts";
import { describeRef, secretText } from "../../../kube/index.ts";
import type { ExportingRun, Loss, ObserveContext } from "../../../operation/index.ts";
import { NAMESPACE, SEALED_EXPORTS } from "../common/names.ts";
import type { Settings } from "../settings.ts";
import type { GardenerState } from "../state.ts";
import { exportsOwner } from "./exports-owner.ts";

const SAVE_COMMAND =
  `kubectl -n ${NAMESPACE} get secret ${SEALED_EXPORTS.name} ` +
  `-o go-template='{{index .data "${SECRET_FILES.sealedExports}" | base64decode}}' > saved.yaml`;

/** The copy's text. It is not read where the state and the imports agree that there is no sealing. */
export async function observeClusterCopy(
  { imports }: Settings,
  { runtime, state }: ObserveContext<GardenerState>,
): Promise<string | undefined> {
  if (state && !imports.sealing) return undefined;
  return secretText(await runtime.get<V1Secret>(SEALED_EXPORTS), SECRET_FILES.sealedExports);
}

/** Undefined for a text that someone has edited so that it cannot be read. Nothing can be restored from that. */
function parsed(text: string): Exports | undefined {
  try {
    return (parseYaml(text) as Exports | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** A run replaces the copy, so it needs a confirmation if it lacks one of the copy's keys. */
export function clusterCopyLosses(
  text: string | undefined,
  run: Omit<ExportingRun<Settings, GardenerState>, "homeUid">,
): Loss[] {
  const copy = text && run.settings.imports.sealing ? parsed(text) : undefined;
  const found = copy && exportsOwner.ownerOf(copy, { ...run, homeUid: undefined });
  if (!found || found.owner === "unknown" || (found.owner === "this" && found.missingKeys.length === 0)) return [];
  const keys = found.owner === "this" ? found.missingKeys.join(", ") : "all keys of an earlier installation";
  const loss = `${describeRef(SEALED_EXPORTS)} would be replaced, and it holds keys that this run does not have: ${keys}.`;
  const remedy = `To get them back, run ${SAVE_COMMAND}, and give that file with --restore-from and --age-identity.`;
  return [{ text: `${loss} The state may have been lost. ${remedy}` }];
}
