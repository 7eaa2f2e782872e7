// The webhooks that an admission program registers itself. They are known by the Service that they call, and are never
// applied or compared.
import type { V1Secret, V1ValidatingWebhookConfiguration } from "@kubernetes/client-node";
import { installationOf, labelSelector, READY, secretText, waiting } from "../../kube/index.ts";
import type { ClusterReader, Live, ObjectRef, Readiness } from "../../kube/index.ts";
import { NAMESPACE } from "./names.ts";

export type Configuration = Live<V1ValidatingWebhookConfiguration>;

const MAX_LABEL_LENGTH = 63;
const KINDS = ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"];

/** The configurations that no part of Groundwork has applied. */
export async function readConfigurations(garden: ClusterReader): Promise<Configuration[]> {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const lists = await Promise.all(KINDS.map((kind) => garden.list<Configuration>({ apiVersion, kind, watch: false })));
  return lists.flatMap((list) => list ?? []).filter((live) => installationOf(live) === undefined);
}

/** Whether every webhook of the configuration calls one of these Services. */
export function callsOnly({ webhooks = [] }: Configuration, services: readonly ObjectRef[]): boolean {
  const hosts = webhooks.map(({ clientConfig: { service, url = "" } }) =>
    service ? `${service.name}.${service.namespace}` : /^https:\/\/([^.]+\.[^.:/]+)(\.svc\b|[:/]|$)/.exec(url)?.[1],
  );
  const own = services.map(({ name, namespace }) => `${name}.${namespace}`);
  return hosts.length > 0 && hosts.every((host) => own.includes(host ?? ""));
}

/** Gardener's library labels a program's Secrets with this value. `name` is that of its configurations. */
export function identityOf(name: string): string {
  return `${name}-webhook`;
}

/** The Secrets in which a program keeps its certificates. */
export async function readProgramSecrets(runtime: ClusterReader, identity: string): Promise<Live<V1Secret>[]> {
  if (identity.length > MAX_LABEL_LENGTH) return [];
  const selector = labelSelector({ "manager-identity": identity });
  const query = { apiVersion: "v1", kind: "Secret", namespace: NAMESPACE, labelSelector: selector, watch: false };
  return (await runtime.list<V1Secret>(query)) ?? [];
}

/** After a lost cluster, the restored webhooks trust a CA that the program no longer has. */
async function trustsProgram({ metadata, webhooks = [] }: Configuration, runtime: ClusterReader): Promise<boolean> {
  const secrets = await readProgramSecrets(runtime, identityOf(metadata.name));
  const authorities = secrets.flatMap((secret) => secretText(secret, "ca.crt")?.trim() ?? []);
  return webhooks
    .map(({ clientConfig }) => Buffer.from(clientConfig.caBundle ?? "", "base64").toString())
    .every((bundle) => bundle !== "" && (authorities.length === 0 || authorities.some((ca) => bundle.includes(ca))));
}

/** Whether the program behind these Services has registered its webhooks, each with its CA. */
export async function registrationOf(
  services: readonly ObjectRef[],
  configurations: readonly Configuration[],
  runtime: ClusterReader,
): Promise<Readiness> {
  const own = configurations.filter((one) => callsOnly(one, services));
  if (own.length === 0) return waiting("its program has not registered a webhook yet");
  for (const configuration of own) {
    if (!(await trustsProgram(configuration, runtime)))
      return waiting(`${configuration.kind}/${configuration.metadata.name} does not have the program's CA yet`);
  }
  return READY;
}
