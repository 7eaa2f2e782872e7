import type { Imports } from "../../../../schemas/gardenlet/types.ts";
import {
  GARDENER_COMPONENT,
  GARDENLET_GATES_KNOWN_UNTIL,
  gardenletFeatureGates,
  has,
  readGardenerVersion,
  versionsWith,
  type Exposure,
} from "../../../gardener-api/index.ts";
import {
  checkPickedVersion,
  checkPlacement,
  checkVolumes,
  DocumentError,
  imageReference,
} from "../../../imports/index.ts";
import { nearestName, parseYaml, readResources, valueAt, type Input } from "../../../imports/index.ts";
import { refKey } from "../../../kube/index.ts";
import { LABELS, NAME } from "../names.ts";
import type { LandscapeDomain } from "./default-domains.ts";
import { checkAddresses, withScheme } from "./address.ts";
import { readSeed, type SeedCredentials } from "./seed.ts";
import { skewReason } from "./skew.ts";
const CONFIGURATION = "componentConfiguration";
const DEPLOYMENT = "deploymentConfiguration";

/** What a gardenlet in a landscape needs to know of the control plane. */
export interface Landscape {
  /** The version and the domains are absent if the control plane's imports are invalid. */
  version?: string;
  exposure?: Exposure;
  domains?: readonly LandscapeDomain[];
  /** Whether the control plane's imports give a workload-identity issuer. */
  hasIssuer?: boolean;
  sharesCluster: boolean;
  /** The seed cluster runs the garden's etcd, and the garden is not a copy without backups. */
  hostsGarden: boolean;
  /** The control plane deploys its own etcd. */
  deploysEtcd: boolean;
}

export interface Settings {
  /** The imports, with the defaults of the Seed's spec filled in. */
  imports: Imports;
  seed: string;
  version: string;
  minor: number;
  allowDowngrade: boolean;
  image: string;
  resources: ReturnType<typeof readResources>;
  credentials: SeedCredentials[];
  /** The landscape's domains, if any. Undefined if the imports give the Seed its own `dns.defaults`. */
  inheritedDomains: readonly LandscapeDomain[] | undefined;
  /** Whether the control plane's imports give a workload-identity issuer. Undefined outside a landscape. */
  hasIssuer: boolean | undefined;
  /** The garden's address for the pods, if the imports give it. */
  server: string | undefined;
  /** Set if the landscape deploys a garden that pods outside the runtime cluster can reach. */
  exposure: Exposure | undefined;
  inLandscape: boolean;
  /** The landscape's control plane runs in the seed cluster, or is about to. */
  besideControlPlane: boolean;
  /** The same, for an etcd that the control plane deploys. */
  besideEtcd: boolean;
  hostsGarden: boolean;
}

function readRelease(
  input: Input<Imports>,
  landscape: Landscape | undefined,
): Pick<Settings, "version" | "minor" | "image"> {
  const { imports, descriptor, findings } = input;
  const imported = imports.version ?? landscape?.version;
  const {
    version: { text: version, minor },
    found,
  } = readGardenerVersion(input, { imported, resource: NAME });
  const image =
    found === undefined ? undefined : descriptor.image(NAME, { component: GARDENER_COMPONENT, version: found });
  checkPickedVersion(input, { imported: found, resource: NAME, tag: image?.tag });
  const skew = found && landscape?.version && skewReason(version, landscape.version);
  if (skew) findings.error(["version"], skew);
  return { version, minor, image: image ? imageReference(image, imports.registryOverrides) : NAME };
}

function checkConfiguration({ imports, findings }: Input<Imports>, minor: number): void {
  const configuration = imports[CONFIGURATION];
  for (const connection of ["gardenClientConnection", "seedClientConnection", "shootClientConnection"] as const) {
    if (configuration[connection].kubeconfig) {
      findings.error(
        [CONFIGURATION, connection, "kubeconfig"],
        "cannot be set: the gardenlet gets its own credentials",
      );
    }
    delete configuration[connection].kubeconfig;
  }
  if (configuration.controllers.cacheSyncTimeout !== undefined && !has({ minor }, "gardenletCacheSyncTimeout")) {
    findings.error(
      [CONFIGURATION, "controllers", "cacheSyncTimeout"],
      `exists only in ${versionsWith("gardenletCacheSyncTimeout")}`,
    );
  }
  const known = gardenletFeatureGates({ minor });
  for (const gate of Object.keys(configuration.featureGates ?? {}).filter((name) => !known.includes(name))) {
    const nearest = nearestName(gate, known);
    const message = `is not a feature gate of a gardenlet of v1.${minor}${nearest ? `; did you mean ${nearest}?` : ""}`;
    findings[minor > GARDENLET_GATES_KNOWN_UNTIL ? "warn" : "error"]([CONFIGURATION, "featureGates", gate], message);
  }
  for (const [field, key] of [
    ["imageVectorOverwrite", "images"],
    ["componentImageVectorOverwrites", "components"],
  ] as const) {
    try {
      const text = imports[field];
      if (text && !Array.isArray(valueAt(parseYaml(text), [key])))
        findings.error([field], `must be YAML with a list named ${key}`);
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      findings.error([field], error.message);
    }
  }
}

function checkDeployment({ imports, findings }: Input<Imports>): void {
  const given = imports[DEPLOYMENT];
  for (const [label, ours] of Object.entries(LABELS)) {
    if ((given.podLabels?.[label] ?? ours) === ours) continue;
    findings.error([DEPLOYMENT, "podLabels", label], `must be ${ours} or absent: the Deployment finds its pods by it`);
  }
  checkPlacement(given, [DEPLOYMENT], findings);
  const isOurs = (name: string): boolean => /^(gardenlet-(config|imagevector-.*)|kube-api-access-gardener)$/.test(name);
  const folders = ["/etc/gardenlet/config/", "/imagevector_overwrite/", "/imagevector_overwrite_components/"];
  checkVolumes(given, { path: [DEPLOYMENT], isOurs, folders }, findings);
}

export function configure(given: Input<Imports>): Settings {
  const input = { ...given, imports: structuredClone(given.imports) };
  const { imports, findings, allow } = input;
  const landscape = given.provided as Landscape | undefined;
  const release = readRelease(input, landscape);
  checkDeployment(input);
  checkConfiguration(input, release.minor);

  const { gardenClusterAddress: address } = imports[CONFIGURATION].gardenClientConnection;
  checkAddresses(input, landscape?.exposure);
  const credentials = readSeed(input, landscape ? landscape.domains : []);
  const [one, other] = credentials.filter(({ filledFrom }) => filledFrom);
  if (one && other && refKey(one.ref) === refKey(other.ref)) {
    findings.error(
      other.path,
      `names the Secret that ${one.filledFrom} fills; give the credentials once, or name another Secret`,
    );
  }
  return {
    ...release,
    imports,
    seed: imports[CONFIGURATION].seedConfig.metadata.name,
    allowDowngrade: allow.downgrade ?? false,
    resources: readResources(
      imports[DEPLOYMENT].resources,
      { cpu: "100m", memory: "100Mi" },
      [DEPLOYMENT, "resources"],
      findings,
    ),
    credentials,
    inheritedDomains: given.imports[CONFIGURATION].seedConfig.spec.dns.defaults
      ? undefined
      : (landscape?.domains ?? []),
    hasIssuer: landscape?.hasIssuer,
    server: imports.gardenServer ?? (address && withScheme(address)),
    exposure: landscape?.exposure,
    inLandscape: landscape !== undefined,
    besideControlPlane: landscape?.sharesCluster ?? false,
    besideEtcd: landscape !== undefined && landscape.sharesCluster && landscape.deploysEtcd,
    hostsGarden: landscape?.hostsGarden ?? false,
  };
}
