// The Seed's `dns.defaults`, where the imports leave that field to us.
import type { Domain } from "../../../../schemas/gardenlet/types.ts";
import { GARDEN_ROLE_LABEL } from "../../../gardener-api/index.ts";
import { describeRef, installationOf, listIfAllowed, refOf, type Live } from "../../../kube/index.ts";
import { NAMESPACE } from "../names.ts";
import { DEFAULT_DOMAIN, defaultsOf, type LandscapeDomain } from "../settings/default-domains.ts";
import type { Settings } from "../settings/index.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";
import { hasNameIn, shootsOn } from "./seed-shoots.ts";

const CONTROL_PLANE = `${NAMESPACE}/gardener`;
const SECRETS = {
  apiVersion: "v1",
  kind: "Secret",
  namespace: NAMESPACE,
  labelSelector: `${GARDEN_ROLE_LABEL}=${DEFAULT_DOMAIN}`,
  metadataOnly: true,
  watch: true,
};

function domainsIn({ metadata: { name, annotations = {}, deletionTimestamp } }: Live): LandscapeDomain[] {
  const said = (key: string): string | undefined => annotations[`dns.gardener.cloud/${key}`];
  const domain = said("domain");
  const provider = said("provider");
  if (!domain || !provider || deletionTimestamp) return [];
  const priority = Number(said("domain-default-priority")) || 0;
  return [{ role: DEFAULT_DOMAIN, secretName: name, domain, provider, zone: said("zone"), priority }];
}

/** The domains that the Seed should have, followed by those that it cannot drop. Undefined leaves the imports as they are. */
export async function observeDefaultDomains(
  { seed: name, inheritedDomains, inLandscape }: Settings,
  context: Context,
  { seed }: Installation,
): Promise<Domain[] | undefined> {
  if (!inheritedDomains) return undefined;
  const garden = gardenOf(context);
  const secrets = await listIfAllowed(garden, SECRETS);
  if (!secrets && !inLandscape) return undefined;
  // The control plane keeps a dropped domain's Secret while a Seed names it. So for its domains, only the imports count.
  const others = (secrets ?? []).filter((secret) => !inLandscape || installationOf(secret) !== CONTROL_PLANE);
  const wanted = defaultsOf([...inheritedDomains, ...others.flatMap(domainsIn)]);

  const own = (seed?.spec?.dns?.defaults ?? []) as Domain[];
  // The Shoots of a Seed with no list use the garden's Secrets.
  const current = seed && own.length === 0 ? defaultsOf((secrets ?? []).flatMap(domainsIn)) : own;
  const dropped = current.filter(({ domain }) => !wanted.some((one) => one.domain === domain));
  const shoots = dropped.length > 0 ? await shootsOn(garden, name) : [];
  const used = dropped.flatMap((one) => {
    const user = shoots.find((shoot) => hasNameIn(shoot, one.domain));
    return user ? [{ one, reason: `${describeRef(refOf(user))} has a name in it` }] : [];
  });
  const isLast = wanted.length === 0 && used.length === 0;
  const kept = isLast
    ? own.slice(0, 1).map((one) => ({ one, reason: "Gardener does not let a Seed drop its last one" }))
    : used;
  for (const { one, reason } of kept) {
    context.findings.warn([], `The Seed ${name} keeps the dropped default domain ${one.domain}, because ${reason}.`);
  }
  const defaults = [...wanted, ...kept.map(({ one }) => one)];
  return defaults.length > 0 ? defaults : undefined;
}

export function withDefaultDomains(settings: Settings, defaults: Domain[] | undefined): Settings {
  if (!defaults) return settings;
  const imports = structuredClone(settings.imports);
  imports.componentConfiguration.seedConfig.spec.dns.defaults = defaults;
  return { ...settings, imports };
}
