import type { V1Secret } from "@kubernetes/client-node";
import { describeRef, installationOf, refOf, type Live } from "../../../kube/index.ts";
import type { ObserveContext } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenerState } from "../state/index.ts";
import { gardenOf, isAvailable, type Installation } from "./installation.ts";
import { listSeeds } from "./seeds.ts";

/** Whether any `credentialsRef` or `secretRef` in a Seed's spec leads to this Secret. */
function refersTo(value: unknown, secret: string): boolean {
  if (typeof value !== "object" || value === null) return false;
  const { kind = "Secret", namespace, name } = value as Record<string, unknown>;
  if (kind === "Secret" && namespace === NAMESPACE && name === secret) return true;
  return Object.values(value).some((inner) => refersTo(inner, secret));
}

/** Our domain Secrets that the imports no longer name. */
async function droppedSecrets(settings: Settings, context: ObserveContext<GardenerState>): Promise<Live<V1Secret>[]> {
  const referenced = settings.garden === "runtime" ? settings.domains.flatMap(({ secretRef }) => secretRef ?? []) : [];
  const wanted = [
    ...settings.domains.map(({ secretName }) => secretName),
    // One that a `secretRef` names has become the user's.
    ...referenced.filter(({ namespace = NAMESPACE }) => namespace === NAMESPACE).map(({ name }) => name),
  ];
  const dropped = context.inventory
    .filter(({ cluster, ref }) => cluster === settings.garden && ref.kind === "Secret")
    .filter(({ ref }) => /^(internal|default)-domain-/.test(ref.name) && !wanted.includes(ref.name));
  const found = await Promise.all(dropped.map(({ ref }) => gardenOf(context).get<V1Secret>(ref)));
  return found.flatMap((live) => (live && installationOf(live) && !live.metadata.deletionTimestamp ? [live] : []));
}

/** The dropped domain Secrets that must stay, because every Shoot operation on a Seed reads those that it names. */
export async function observeKeptDomains(
  settings: Settings,
  context: ObserveContext<GardenerState>,
  { coreApi, state }: Installation,
): Promise<Live<V1Secret>[]> {
  const dropped = await droppedSecrets(settings, context);
  if (dropped.length === 0 || (!state?.served && !isAvailable(coreApi))) return [];
  const garden = gardenOf(context);
  const seeds = isAvailable(coreApi) ? await listSeeds(garden) : undefined;

  return dropped.filter((secret) => {
    const naming = seeds?.filter(({ spec }) => refersTo(spec, secret.metadata.name));
    if (naming?.length === 0) return false;
    const names = naming?.map(({ metadata }) => metadata.name).join(", ");
    const reason = names ? `these Seeds name it: ${names}` : "the Gardener API cannot say whether a Seed names it";
    context.findings.warn(
      [],
      `${garden.label}: ${describeRef(refOf(secret))} is no longer in the imports, and stays because ${reason}. ` +
        "A later run deletes it once no Seed does.",
    );
    return true;
  });
}
