import { flagOf, registeredTrust, sourceOfFile, type SecretKey } from "../../../../kube/index.ts";
import { readSecretKey } from "../../common/secrets.ts";
import {
  ADMISSION_CERT_FOLDER,
  ADMISSION_CONTROLLER_CERT,
  admissionTrust,
  API_SERVER_CERT,
  ENCRYPTION_CONFIG,
  SIGNING_KEY_FLAG,
  WORKLOAD_IDENTITY_KEY,
  type Server,
} from "../../control-plane/index.ts";
import type { RunningChart } from "./chart.ts";
import type { ImportsBlock } from "./described.ts";

type Source = SecretKey | undefined;

/** Groundwork writes these Secrets itself. Adoption keeps their content, and no `secretRef` may name them. */
const OUR_SECRETS: readonly string[] = [
  API_SERVER_CERT,
  ADMISSION_CONTROLLER_CERT,
  ENCRYPTION_CONFIG,
  WORKLOAD_IDENTITY_KEY,
].map(({ name }) => name);

function sourceOfFlag({ deployments: { apiserver } }: RunningChart, flag: string): Source {
  return sourceOfFile(apiserver, flagOf(apiserver, flag));
}

/** The user's Secret, if it has all these files under the keys that a `secretRef` reads. */
function referableSecret(files: Record<string, Source>): string | undefined {
  const name = Object.values(files)[0]?.name;
  const fits = Object.entries(files).every(([key, source]) => source?.key === key && source.name === name);
  return fits && name !== undefined && !OUR_SECRETS.includes(name) ? name : undefined;
}

function copyAdvice(what: string, sources: Source[], remedy: string): string[] {
  const names = new Set(sources.flatMap((source) => (source && !OUR_SECRETS.includes(source.name) ? source.name : [])));
  if (names.size === 0) return [];
  return [
    `Adoption copies ${what} from Secret ${[...names].join(" and ")}, and does not follow later changes there. ${remedy}`,
  ];
}

/** A server's `ca` and `tls`, where the user keeps them in a Secret of their own. */
export async function describeServing(chart: RunningChart, server: Server): Promise<ImportsBlock> {
  const admissionFile = (key: string) =>
    sourceOfFile(chart.deployments["admission-controller"], `${ADMISSION_CERT_FOLDER}/${key}`);
  const [crt, key] =
    server === "apiserver"
      ? [sourceOfFlag(chart, "tls-cert-file"), sourceOfFlag(chart, "tls-private-key-file")]
      : [admissionFile("tls.crt"), admissionFile("tls.key")];
  const name = referableSecret({ "tls.crt": crt, "tls.key": key });
  const trusted = server === "apiserver" ? registeredTrust(chart.coreApi) : await admissionTrust(chart.garden);
  if (name === undefined || !trusted) {
    return {
      fields: {},
      advice: copyAdvice("a serving certificate", [crt, key], "Groundwork renews it from then on."),
    };
  }
  const beside = await readSecretKey(chart.runtime, { name, key: "ca.crt" });
  const ca = beside?.trim() === trusted.trim() ? { secretRef: { name } } : { crt: trusted };
  return { fields: { ca, tls: { secretRef: { name } } } };
}

export function describeEtcd(chart: RunningChart): ImportsBlock {
  const url = flagOf(chart.deployments.apiserver, "etcd-servers")?.replace(/(?<=\/\/)[^/,]*@/g, "");
  const ca = sourceOfFlag(chart, "etcd-cafile");
  const crt = sourceOfFlag(chart, "etcd-certfile");
  const key = sourceOfFlag(chart, "etcd-keyfile");
  const name = referableSecret({ "ca.crt": ca, "tls.crt": crt, "tls.key": key });
  if (name !== undefined) return { fields: { url, secretRef: { name } } };
  const advice =
    "Adoption keeps a copy of etcd's client certificate, which is neither renewed nor exported. " +
    "Put ca.crt, tls.crt and tls.key into a Secret, and name it in gardenerAPIServer.componentConfiguration.etcd.secretRef.";
  return { fields: { url }, advice: crt ? [advice] : [] };
}

export function adviceOnKeys(chart: RunningChart): string[] {
  const remedy = (field: string) => `To change it, set gardenerAPIServer.componentConfiguration.${field}.`;
  return [
    ...copyAdvice(
      "the encryption configuration",
      [sourceOfFlag(chart, "encryption-provider-config")],
      remedy("encryption"),
    ),
    ...copyAdvice(
      "the workload-identity key",
      [sourceOfFlag(chart, SIGNING_KEY_FLAG)],
      remedy("workloadIdentity.signingKey"),
    ),
  ];
}
