import { BlockList, isIP } from "node:net";
import type { CredentialsRef, Domain, Imports, SeedSpec } from "../../../../schemas/gardenlet/types.ts";
import { SECURITY_VERSION } from "../../../gardener-api/index.ts";
import type { FieldPath, Findings, Input, SecretReference } from "../../../imports/index.ts";
import { encodeData, type ObjectRef } from "../../../kube/index.ts";
import { NAMESPACE } from "../names.ts";
import { defaultsOf, seedDomainOf, type LandscapeDomain } from "./default-domains.ts";
import { gapsOf } from "./seed-gaps.ts";

export const SPEC = ["componentConfiguration", "seedConfig", "spec"];

/** Credentials in the garden that the Seed refers to. If `data` or `from` is set, Groundwork writes that Secret. */
export interface SeedCredentials {
  ref: ObjectRef;
  path: FieldPath;
  data?: Record<string, string>;
  from?: SecretReference;
  /** The import that gives the Secret's data. */
  filledFrom?: string;
  /** The gardenlet does not watch these credentials, so only a restart makes sure that it uses new values. */
  readAtStart: boolean;
  /** The control plane of the same landscape writes this Secret. */
  isProvided: boolean;
}

/** Parses a CIDR. Undefined if the text is not one. */
export function rangeOf(cidr: string): { family: number; start: string; holds(address: string): boolean } | undefined {
  const [, start = "", bits = ""] = /^([^/]+)\/(\d{1,3})$/.exec(cidr) ?? [];
  const family = isIP(start);
  if (family === 0 || Number(bits) > (family === 4 ? 32 : 128)) return undefined;
  const type = family === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(start, Number(bits), type);
  return { family, start, holds: (address) => isIP(address) === family && range.check(address, type) };
}

function checkNetworks({ networks }: SeedSpec, findings: Findings): void {
  const seen: [string, NonNullable<ReturnType<typeof rangeOf>>][] = [];
  for (const name of ["pods", "services", "nodes"] as const) {
    const text = networks[name];
    if (text === undefined) continue;
    const range = rangeOf(text);
    const overlapping = range && seen.find(([, other]) => other.holds(range.start) || range.holds(other.start));
    if (!range) findings.error([...SPEC, "networks", name], "must be a range such as 10.96.0.0/12");
    else if (overlapping) findings.error([...SPEC, "networks", name], `overlaps with ${overlapping[0]}`);
    if (range) seen.push([name, range]);
  }
  // The garden accepts any text in blockCIDRs. The gardenlet then fails to write its NetworkPolicies.
  const others = [
    ...(networks.blockCIDRs ?? []).map((text, index) => ({ text, path: ["blockCIDRs", index] })),
    ...Object.entries(networks.shootDefaults ?? {}).map(([name, text]) => ({ text, path: ["shootDefaults", name] })),
  ];
  for (const { path } of others.filter(({ text }) => !rangeOf(text))) {
    findings.error([...SPEC, "networks", ...path], "must be a range such as 10.96.0.0/12");
  }
}

function fillDomains({ dns }: SeedSpec, known: readonly LandscapeDomain[], findings: Findings): void {
  const internal = known.find(({ role }) => role === "internal-domain");
  dns.internal ??= internal && seedDomainOf(internal);
  if (!dns.internal)
    findings.error([...SPEC, "dns", "internal"], "is required, unless the landscape has an internalDomain");
  const defaults = defaultsOf(known);
  if (defaults.length > 0) dns.defaults ??= defaults;
  for (const domain of [dns.internal ?? [], dns.defaults ?? []].flat() as Domain[]) {
    const name = known.find((one) => one.domain === domain.domain)?.secretName;
    if (name !== undefined) domain.credentialsRef ??= { kind: "Secret", namespace: NAMESPACE, name };
  }
}

function givenCredentials(
  { imports, findings }: Input<Imports>,
  what: "Backup" | "DNS",
  ref: CredentialsRef | undefined,
): Partial<SeedCredentials> {
  const encodedField = `seed${what}Credentials` as const;
  const plainField = `seed${what}StringCredentials` as const;
  const referenceField = `seed${what}SecretRef` as const;
  const encoded = imports[encodedField];
  const plain = imports[plainField];
  const from = imports[referenceField];
  const filledFrom = [encodedField, plainField, referenceField].find((field) => imports[field] !== undefined);
  if (filledFrom === undefined) return {};
  if (from && (encoded || plain))
    findings.error([referenceField], `cannot be given together with ${filledFrom}; remove one of them`);
  if (ref?.kind !== "Secret")
    findings.error(
      [filledFrom],
      `needs a Secret in the Seed's ${what === "DNS" ? "dns.provider" : "backup"}.credentialsRef`,
    );
  const clean = Object.entries(encoded ?? {}).map(([key, text]) => {
    const bare = text.replace(/\s/g, "");
    if (Buffer.from(bare, "base64").toString("base64") !== bare)
      findings.error([encodedField, key], `must be base64; plain text goes into ${plainField}`);
    return [key, bare] as const;
  });
  return from
    ? { from, filledFrom }
    : { data: { ...Object.fromEntries(clean), ...encodeData(plain ?? {}) }, filledFrom };
}

/** Checks the Seed's spec and fills in its defaults. Returns all credentials that it refers to. */
export function readSeed(input: Input<Imports>, domains: readonly LandscapeDomain[] | undefined): SeedCredentials[] {
  const { imports, findings } = input;
  const { metadata, spec } = imports.componentConfiguration.seedConfig;
  const { backup, dns } = spec;
  checkNetworks(spec, findings);
  for (const { path, message } of gapsOf(spec)) findings.warn([...SPEC, ...path], message);
  if (!domains) return [];
  fillDomains(spec, domains, findings);
  const holders = [
    { path: ["backup"], holder: backup, what: "Backup" as const },
    { path: ["dns", "provider"], holder: dns.provider, what: "DNS" as const },
    { path: ["dns", "internal"], holder: dns.internal },
    ...(dns.defaults ?? []).map((holder, index) => ({ path: ["dns", "defaults", index], holder, what: undefined })),
  ];
  return holders.flatMap(({ path: below, holder, what }) => {
    const path = [...SPEC, ...below, "credentialsRef"];
    if (holder && "secretRef" in holder) {
      findings.error(
        [...SPEC, ...below, "secretRef"],
        "no longer exists in Gardener; write credentialsRef: { name, namespace }",
      );
      return [];
    }
    const isGiven = what && Object.keys(imports).some((key) => key.startsWith(`seed${what}`));
    if (holder && isGiven)
      holder.credentialsRef ??= {
        kind: "Secret",
        namespace: NAMESPACE,
        name: `seed-${metadata.name}-${what.toLowerCase()}`,
      };
    const given = what && givenCredentials(input, what, holder?.credentialsRef);
    const ref = holder?.credentialsRef;
    if (holder && !ref) findings.error(path, "is required");
    if (!ref) return [];
    ref.apiVersion ??= ref.kind === "Secret" ? "v1" : SECURITY_VERSION;
    const { apiVersion, kind, namespace, name } = ref;
    const isProvided = kind === "Secret" && namespace === NAMESPACE && domains.some((one) => one.secretName === name);
    return [
      { ref: { apiVersion, kind, namespace, name }, path, readAtStart: what !== undefined, isProvided, ...given },
    ];
  });
}
