import type { V1Secret } from "@kubernetes/client-node";
import {
  readReferenced,
  readReferencedClient,
  readSecret,
  type FieldPath,
  type ReferencingField,
  type SecretReference,
  type Supplied,
} from "../../../../imports/index.ts";
import { secretRef, secretText } from "../../../../kube/index.ts";
import type { ClusterRef, ObserveContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { configurationPath, type ControlPlaneSettings, type InlineCertificates } from "../model.ts";
import type { Role } from "../names.ts";
import { PROGRAMS } from "../programs/index.ts";
import type { ControlPlaneState } from "../state.ts";

/** What the imports supply, inline or by reference. */
export interface References {
  certificates: InlineCertificates;
  dnsCredentials: Record<string, Record<string, string>>;
  /** The `ca.crt` in the Secret of each referenced certificate, by the certificate's `source`. */
  companionCAs: Record<string, string | undefined>;
  /** Every `secretRef` in the imports. */
  secrets: (ClusterRef & { field: FieldPath })[];
}

type Block = { secretRef?: SecretReference } | undefined;

export async function observeReferences(
  settings: ControlPlaneSettings,
  { runtime, findings }: ObserveContext<ControlPlaneState>,
  withAdmission: boolean,
): Promise<References> {
  const { imports, certificates: inline, domains } = settings;
  const secrets: References["secrets"] = [];
  const companionCAs: References["companionCAs"] = {};
  const field = (block: Block, path: FieldPath): ReferencingField => {
    if (block?.secretRef) {
      const { namespace = NAMESPACE, name } = block.secretRef;
      secrets.push({ cluster: "runtime", ref: secretRef(namespace, name), field: [...path, "secretRef"] });
    }
    return { path, findings, cluster: runtime, namespace: NAMESPACE };
  };
  const read = async (role: Role, kind: "ca" | "tls"): Promise<Supplied | undefined> => {
    if (role === "admission-controller" && !withAdmission) return undefined;
    const block = (imports[PROGRAMS[role].block].componentConfiguration as Record<typeof kind, Block>)[kind];
    const found = await readReferenced(block, kind, field(block, configurationPath(PROGRAMS[role].block, kind)));
    if (found?.secret && kind === "tls")
      companionCAs[found.source] = secretText(await runtime.get<V1Secret>(found.secret.ref), "ca.crt");
    return found;
  };
  const credentials = domains.map(async (domain) => {
    const secret = domain.secretRef && (await readSecret(domain.secretRef, field(domain, domain.path)));
    if (secret && Object.keys(secret.data ?? {}).length === 0) {
      findings.error(
        [...domain.path, "secretRef"],
        `Secret/${secret.metadata.namespace}/${secret.metadata.name} has no keys`,
      );
    }
    return domain.secretRef ? [[domain.secretName, secret?.data ?? {}] as const] : [];
  });
  const { etcd: etcdBlock = { secretRef: undefined } } = imports.gardenerAPIServer.componentConfiguration;

  const [apiCA, apiTls, admissionCA, admissionTls, managerTls, etcd, dns] = await Promise.all([
    read("apiserver", "ca"),
    read("apiserver", "tls"),
    read("admission-controller", "ca"),
    read("admission-controller", "tls"),
    read("controller-manager", "tls"),
    readReferencedClient(etcdBlock, field(etcdBlock, configurationPath("gardenerAPIServer", "etcd"))),
    Promise.all(credentials),
  ]);
  const certificates = {
    apiServer: { ca: apiCA ?? inline.apiServer.ca, tls: apiTls ?? inline.apiServer.tls },
    admissionController: {
      ca: admissionCA ?? inline.admissionController.ca,
      tls: admissionTls ?? inline.admissionController.tls,
    },
    controllerManager: { tls: managerTls ?? inline.controllerManager.tls },
    etcd: etcd ?? inline.etcd,
  };
  return { certificates, dnsCredentials: Object.fromEntries(dns.flat()), companionCAs, secrets };
}
