import type { EncryptionConfiguration } from "../../../../../../credentials/index.ts";
import { etcdServers, isPlainUrl, parseEncryption, readDuration } from "../../../../../../imports/index.ts";
import { attempt, normaliseSigningKey, PkiError } from "../../../../../../pki/index.ts";
import { ETCD_URL } from "../../../../etcd/index.ts";
import { configurationPath, type GardenerInput } from "../../../model.ts";
import { DEFAULT_ENCRYPTED_RESOURCES } from "../../../names.ts";

const at = (...path: (string | number)[]) => configurationPath("gardenerAPIServer", ...path);

/** The API server's bound on the lifetime of what it issues. */
const LONGEST_SECONDS = 2 ** 32;

export function checkApiServer(input: GardenerInput): void {
  const { imports, findings } = input;
  const config = imports.gardenerAPIServer.componentConfiguration;
  if (imports.identity !== undefined && /[\s\p{Cc}]/u.test(imports.identity)) {
    findings.error(["identity"], "must not hold spaces, line breaks or control characters");
  }
  checkAutoscaling(input);
  const least = {
    shootAdminKubeconfigMaxExpiration: "1h",
    shootViewerKubeconfigMaxExpiration: "1h",
    shootCredentialsRotationInterval: "24h",
  };
  for (const field of Object.keys(least) as (keyof typeof least)[]) {
    readDuration(config[field], at(field), findings, least[field], LONGEST_SECONDS);
  }
}

export function readEtcdUrl({ imports, findings }: GardenerInput): string {
  const { etcd } = imports.gardenerAPIServer.componentConfiguration;
  if (!etcd) {
    if (!imports.virtualGarden.etcd) findings.error(at("etcd"), "is required, unless virtualGarden.etcd deploys one");
    return ETCD_URL;
  }
  const servers = etcdServers(etcd.url);
  if (!servers)
    findings.error(at("etcd", "url"), "must be a URL such as https://etcd.garden.svc:2379, or several with commas");
  return servers?.join(",") ?? etcd.url;
}

function checkAutoscaling({ imports, findings }: GardenerInput): void {
  const { hvpa, vpa } = imports.gardenerAPIServer.deploymentConfiguration;
  if (!hvpa.enabled) return;
  const path = ["gardenerAPIServer", "deploymentConfiguration", "hvpa"];
  const bounds = [...path, "hvpaConfigurationHPA"];
  const given = hvpa.hvpaConfigurationHPA;
  if (given.maxReplicas < given.minReplicas) {
    findings.error([...bounds, "maxReplicas"], `is ${given.maxReplicas}, which is less than minReplicas`);
  }
  if (given.targetAverageUtilizationCpu + given.targetAverageUtilizationMemory === 0) {
    findings.error(bounds, "needs a target above 0 for CPU or for memory");
  }
  if (vpa) findings.warn([...path, "enabled"], "works against vpa, as both react to CPU and memory use; choose one");
}

/** Checks the `workloadIdentity` block and gives its key as clean PEM. */
export function readWorkloadIdentity({ imports, findings }: GardenerInput): string | undefined {
  const { issuer, signingKey, ...lifetimes } = imports.gardenerAPIServer.componentConfiguration.workloadIdentity;
  const field = (name: string) => at("workloadIdentity", name);
  if (issuer !== undefined && !isPlainUrl(issuer, ["https"])) {
    findings.error(field("issuer"), "must be an https URL without a query, such as https://issuer.example.com");
  }
  const [shortest, longest] = (["minExpiration", "maxExpiration"] as const).map((name) =>
    readDuration(lifetimes[name], field(name), findings, "10m", LONGEST_SECONDS),
  );
  if (shortest !== undefined && longest !== undefined && longest < shortest) {
    findings.error(field("maxExpiration"), `is ${lifetimes.maxExpiration}, which is less than minExpiration`);
  }

  const key = signingKey === undefined ? undefined : attempt(() => normaliseSigningKey(signingKey));
  if (!(key instanceof PkiError)) return key;
  findings.error(field("signingKey"), key.message);
  return undefined;
}

/** Also reduces `encryptedResources` to those beyond the defaults, each once. */
export function readEncryption({ imports, findings }: GardenerInput): EncryptionConfiguration | undefined {
  const config = imports.gardenerAPIServer.componentConfiguration;
  const defaults: readonly string[] = DEFAULT_ENCRYPTED_RESOURCES;
  config.encryptedResources = [...new Set(config.encryptedResources)].filter((name) => !defaults.includes(name));
  if (config.encryption === undefined) return undefined;
  return parseEncryption(config.encryption, at("encryption"), findings);
}
