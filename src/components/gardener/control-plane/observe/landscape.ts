import type { V1Secret } from "@kubernetes/client-node";
import { CORE_VERSION, GARDEN_ROLE_LABEL, has, versionsWith } from "../../../../gardener-api/index.ts";
import { describeRef, refOf, secretRef, type ClusterReader, type Live } from "../../../../kube/index.ts";
import { Refusal, type ClusterRef, type ObserveContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { GLOBAL_MONITORING_SECRET } from "../names.ts";
import type { ControlPlaneState } from "../state.ts";
import { gardenOf, isAvailable, type Installation } from "./installation.ts";

function secretsWithRole(garden: ClusterReader, role: string): Promise<Live<V1Secret>[]> {
  return secretsLabelled(garden, `${GARDEN_ROLE_LABEL}=${role}`);
}

async function secretsLabelled(garden: ClusterReader, labelSelector: string): Promise<Live<V1Secret>[]> {
  return (
    (await garden.list<V1Secret>({
      apiVersion: "v1",
      kind: "Secret",
      namespace: NAMESPACE,
      labelSelector,
      metadataOnly: true,
    })) ?? []
  );
}

/**
 * Refuses a garden that is its own Seed, in versions where that breaks every Seed. It looks for the label that
 * gardenlets of all versions put on their copy of the Secret, so an upgrade is refused before any harm is done.
 */
export async function refuseOwnSeed(settings: ControlPlaneSettings, runtime: ClusterReader): Promise<void> {
  const trait = "seedCopiesMonitoringRole";
  if (settings.garden !== "runtime" || !has(settings.version, trait)) return;
  const copies = await secretsLabelled(runtime, "gardener.cloud/purpose=global-monitoring-secret-replica");
  const copy = copies.find(({ metadata }) => metadata.name.startsWith("seed-"));
  if (!copy) return;
  throw new Refusal(
    `${runtime.label}: ${describeRef(refOf(copy))} was made by a gardenlet, so this garden is its own Seed. In ` +
      `${versionsWith(trait)} that copy counts as a second global monitoring Secret, on which every Seed fails. ` +
      "Use a virtual garden (virtualGarden.enabled), or move the Seed to another cluster and delete that Secret.",
  );
}

/** The name of a global monitoring Secret that someone else made. Gardener needs exactly one. */
export async function observeForeignMonitoring(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
): Promise<string | undefined> {
  const known = context.state?.installed?.monitoring;
  const wanted =
    settings.imports.globalMonitoring !== undefined || has(settings.version, "needsGlobalMonitoringSecret");
  if (!wanted || known?.password !== undefined) return undefined;
  const garden = gardenOf(context);
  if (known && (await garden.get(secretRef(NAMESPACE, known.name)))) return known.name;

  const [found, another] = await secretsWithRole(garden, GLOBAL_MONITORING_SECRET.role);
  if (found && another) {
    const both = [found, another].map((secret) => describeRef(refOf(secret))).join(" and ");
    context.findings.warn([], `${both} are both for global monitoring. Seeds need exactly one; delete the others.`);
  }
  return found?.metadata.name;
}

/**
 * Gardener allows only one Secret for each of these roles. Gives the former internal domain's Secret, if the imports
 * replace it.
 */
export async function checkSoleSecrets(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
  { coreApi }: Installation,
): Promise<ClusterRef[]> {
  const garden = gardenOf(context);
  const { imports, domains } = settings;
  const ours = context.inventory.filter(({ cluster, ref }) => cluster === settings.garden && ref.kind === "Secret");
  const isOurs = (name: string): boolean => ours.some(({ ref }) => ref.name === name);
  const internal = domains.find(({ role }) => role === "internal-domain")?.secretName;
  const wanted = {
    "internal-domain": internal,
    alerting: imports.alerting.length > 0 ? "alerting-0" : undefined,
    "shoot-service-account-issuer": imports.shootServiceAccountIssuer && "shoot-service-account-issuer",
  };
  const checks = Object.entries(wanted).map(async ([role, name]) => {
    if (name === undefined || isOurs(name)) return;
    const other = (await secretsWithRole(garden, role)).find(
      ({ metadata }) => metadata.name !== name && !isOurs(metadata.name),
    );
    if (!other) return;
    const remedy = "Delete it, or leave this out of the imports.";
    throw new Refusal(
      `${garden.label}: ${describeRef(refOf(other))} has the role ${role} already, and Gardener allows only one. ${remedy}`,
    );
  });
  await Promise.all(checks);

  const dropped = ours.filter(({ ref }) => ref.name.startsWith("internal-domain-") && ref.name !== internal);
  const live = await Promise.all(dropped.map(({ ref }) => garden.get(ref)));
  // A Secret that is kept only for a Seed has already lost its role label.
  const former = dropped.filter((_, index) => live[index]?.metadata.labels?.[GARDEN_ROLE_LABEL] === "internal-domain");
  if (former[0] === undefined) return [];
  if (context.state?.served && !isAvailable(coreApi)) {
    throw new Refusal(
      "internalDomain: cannot be changed or removed while the Gardener API cannot say whether Shoots exist. Run with the former value first.",
    );
  }
  const shoots = isAvailable(coreApi)
    ? await garden.list({ apiVersion: CORE_VERSION, kind: "Shoot", limit: 1, metadataOnly: true })
    : [];
  if (shoots?.length) {
    const secret = describeRef(former[0].ref);
    throw new Refusal(
      `internalDomain: cannot be changed or removed while Shoots exist (${secret}). Put the former value back.`,
    );
  }
  return internal === undefined ? [] : former.map(({ cluster, ref }) => ({ cluster, ref }));
}
