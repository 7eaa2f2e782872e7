import { CORE_VERSION, GARDEN_ROLE_LABEL } from "../../../gardener-api/index.ts";
import { ignoring, listSome } from "../../../kube/index.ts";
import { gardenOf, type Context } from "./installation.ts";

const PREFIX = "extension-";
const ONCE = { metadataOnly: true, watch: false, optional: true };

/**
 * A garden that was restored to an earlier time has forgotten its newer ControllerInstallations, and creates new ones
 * with other names. No gardenlet removes what the forgotten ones have deployed.
 */
export async function warnAboutForgottenExtensions(context: Context): Promise<void> {
  if (context.forecast) return;
  const seedCluster = context.cluster("seed");
  const query = { apiVersion: "v1", kind: "Namespace", labelSelector: `${GARDEN_ROLE_LABEL}=extension`, ...ONCE };
  const deployed = ((await seedCluster.list(query).catch(ignoring(403))) ?? [])
    .filter(({ metadata }) => metadata.name.startsWith(PREFIX) && !metadata.deletionTimestamp)
    .map(({ metadata }) => metadata.name.slice(PREFIX.length));
  if (deployed.length === 0) return;
  const installations = await gardenOf(context)
    .list({ apiVersion: CORE_VERSION, kind: "ControllerInstallation", ...ONCE })
    .catch(ignoring(403));
  const known = installations?.map(({ metadata }) => metadata.name) ?? deployed;
  const forgotten = deployed.filter((name) => !known.includes(name));
  if (forgotten.length === 0) return;
  context.findings.warn(
    [],
    `The ${seedCluster.label} runs extensions that have no ControllerInstallation in the garden: ${listSome(forgotten, 10)}. ` +
      "Each may work against a second copy of itself. Remove them as docs/gardenlet.md describes.",
  );
}
