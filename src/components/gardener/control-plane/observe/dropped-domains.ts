import type { V1Secret } from "@kubernetes/client-node";
import type { Seed } from "../../../../gardener-api/index.ts";
import { describeRef, installationOf, refOf, type Live } from "../../../../kube/index.ts";
import type { ObserveContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import type { ControlPlaneSettings } from "../model.ts";
import type { ControlPlaneState } from "../state.ts";
import { gardenOf, isAvailable, type Installation } from "./installation.ts";
import { listSeeds, listShoots, type Shoot } from "./seeds.ts";

/** Whether any `credentialsRef` or `secretRef` in a Seed's spec leads to this Secret. */
function refersTo(value: unknown, secret: string): boolean {
  if (typeof value !== "object" || value === null) return false;
  const { kind = "Secret", namespace, name } = value as Record<string, unknown>;
  if (kind === "Secret" && namespace === NAMESPACE && name === secret) return true;
  return Object.values(value).some((inner) => refersTo(inner, secret));
}

/** Our domain Secrets that the imports no longer name. */
async function droppedSecrets(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
): Promise<Live<V1Secret>[]> {
  const referenced = settings.garden === "runtime" ? settings.domains.flatMap(({ secretRef }) => secretRef ?? []) : [];
  const wanted = [
    ...settings.domains.map(({ secretName }) => secretName),
    // A Secret that a `secretRef` names now belongs to the user.
    ...referenced.filter(({ namespace = NAMESPACE }) => namespace === NAMESPACE).map(({ name }) => name),
  ];
  const dropped = context.inventory
    .filter(({ cluster, ref }) => cluster === settings.garden && ref.kind === "Secret")
    .filter(({ ref }) => /^(internal|default)-domain-/.test(ref.name) && !wanted.includes(ref.name));
  const found = await Promise.all(dropped.map(({ ref }) => gardenOf(context).get<V1Secret>(ref)));
  return found.flatMap((live) => (live && installationOf(live) && !live.metadata.deletionTimestamp ? [live] : []));
}

function isWithin(name: string | undefined, domain: string): boolean {
  return name?.endsWith(`.${domain}`) ?? false;
}

/**
 * Whether the Shoot has its name from this default domain. It does not if a longer domain that stays covers the name,
 * or if its Seed has the domain with credentials of its own.
 */
function usesDomain({ spec }: Shoot, domain: string, staying: readonly string[], seeds: Live<Seed>[]): boolean {
  const name = spec?.dns?.domain;
  const ofSeed = seeds.find(({ metadata }) => metadata.name === spec?.seedName)?.spec?.dns?.defaults ?? [];
  const others = [...staying.filter((entry) => isWithin(entry, domain)), ...ofSeed.map((entry) => entry.domain)];
  return isWithin(name, domain) && !others.some((other) => isWithin(name, other));
}

/** Why a Secret must stay. `shoots` is called only for a default domain that no Seed names. */
async function reasonToKeep(
  { metadata }: Live<V1Secret>,
  { domains }: ControlPlaneSettings,
  seeds: Live<Seed>[] | undefined,
  shoots: () => Promise<Live<Shoot>[] | undefined>,
): Promise<string | undefined> {
  if (!seeds) return "the Gardener API cannot say whether a Seed names it";
  const naming = seeds.filter(({ spec }) => refersTo(spec, metadata.name));
  if (naming.length > 0) return `these Seeds name it: ${naming.map((seed) => seed.metadata.name).join(", ")}`;

  const domain = metadata.annotations?.["dns.gardener.cloud/domain"];
  if (!metadata.name.startsWith("default-domain-") || domain === undefined) return undefined;
  const staying = domains.filter(({ role }) => role === "default-domain").map((entry) => entry.domain);
  const users = (await shoots())?.filter((shoot) => usesDomain(shoot, domain, staying, seeds));
  if (!users) return "the Gardener API cannot say whether a Shoot uses its domain";
  const [first] = users;
  if (!first) return undefined;
  return `Shoots use its domain, such as ${describeRef(refOf(first))} (${users.length} in all)`;
}

/** The dropped domain Secrets that must stay, because Gardener reads them for every operation on some Shoot. */
export async function observeKeptDomains(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
  { coreApi, state }: Installation,
): Promise<Live<V1Secret>[]> {
  const dropped = await droppedSecrets(settings, context);
  if (dropped.length === 0 || (!state?.served && !isAvailable(coreApi))) return [];
  const garden = gardenOf(context);
  const seeds = isAvailable(coreApi) ? await listSeeds(garden) : undefined;
  let shoots: ReturnType<typeof listShoots> | undefined;

  const kept: Live<V1Secret>[] = [];
  for (const secret of dropped) {
    const reason = await reasonToKeep(secret, settings, seeds, () => (shoots ??= listShoots(garden)));
    if (reason === undefined) continue;
    context.findings.warn(
      [],
      `${garden.label}: ${describeRef(refOf(secret))} is no longer in the imports, and stays because ${reason}. ` +
        "A later run deletes the Secret once no Seed or Shoot needs it.",
    );
    kept.push(secret);
  }
  return kept;
}
