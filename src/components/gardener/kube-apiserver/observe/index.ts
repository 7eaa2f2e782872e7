import type { V1ConfigMap, V1Deployment, V1Service } from "@kubernetes/client-node";
import { signerOf } from "../../../../credentials/index.ts";
import { GARDEN_ADDRESS } from "../../../../gardener-api/index.ts";
import { allNamed, type ClusterReader, type Live } from "../../../../kube/index.ts";
import type { ObserveContext } from "../../../../operation/index.ts";
import { gardenField, VIRTUAL_GARDEN } from "../../common/names.ts";
import { refuseForeignWorkload } from "../../common/ownership.ts";
import {
  readSecretKey,
  readSecrets,
  referencedSecret,
  type LiveSecrets,
  type ReferencedSecret,
} from "../../common/secrets.ts";
import {
  API_SERVER_DEPLOYMENT,
  API_SERVER_SERVICE,
  CONTROLLER_MANAGER_DEPLOYMENT,
  ENCRYPTION_SECRET,
  KUBE_CHAIN_SECRETS,
  PUBLISHED_TRUST,
  SERVER_TRUST,
  SERVICE_ACCOUNT_KEYS,
} from "../names.ts";
import type { KubeApiServerSettings } from "../settings/model.ts";
import type { KubeApiServerSlice } from "../state.ts";
import { readSni, type Sni } from "./sni.ts";

export interface LiveKubeApiServer {
  apiServer: Live<V1Deployment> | undefined;
  controllerManager: Live<V1Deployment> | undefined;
  service: Live<V1Service> | undefined;
  /** The Secrets with its certificates and keys. */
  secrets: LiveSecrets;
  sni: Sni | undefined;
  referenced: ReferencedSecret[];
  /** The garden's ConfigMap with the CAs that aggregated API servers trust. */
  published: Live<V1ConfigMap> | undefined;
  /** The garden's ConfigMap with its outside address. */
  address: Live<V1ConfigMap> | undefined;
  /** Why the garden does not answer, if it does not. */
  down: string | undefined;
}

const SECRETS = [...Object.values(KUBE_CHAIN_SECRETS), SERVER_TRUST, SERVICE_ACCOUNT_KEYS.name, ENCRYPTION_SECRET.name];
const SNI_FIELD = gardenField("kubeAPIServer", "sni", "secretName");

export async function observeKubeApiServer(
  { given: { sni, service } }: KubeApiServerSettings,
  context: ObserveContext<unknown>,
): Promise<LiveKubeApiServer> {
  const { runtime, clusters, down } = context;
  const found = await allNamed({
    apiServer: runtime.get<V1Deployment>(API_SERVER_DEPLOYMENT),
    controllerManager: runtime.get<V1Deployment>(CONTROLLER_MANAGER_DEPLOYMENT),
    service: runtime.get<V1Service>(API_SERVER_SERVICE),
    secrets: readSecrets(runtime, SECRETS),
    sni: sni && readSni(context, sni, SNI_FIELD),
    published: clusters[VIRTUAL_GARDEN]?.get<V1ConfigMap>(PUBLISHED_TRUST),
    address: service.type === "LoadBalancer" ? clusters[VIRTUAL_GARDEN]?.get<V1ConfigMap>(GARDEN_ADDRESS) : undefined,
  });
  refuseForeignWorkload(found.apiServer);
  refuseForeignWorkload(found.controllerManager);
  return {
    ...found,
    referenced: sni ? [referencedSecret(sni.secretName, SNI_FIELD)] : [],
    down: down.get(VIRTUAL_GARDEN),
  };
}

/** The key that signs the garden's service-account tokens now. */
export async function readTokenSigner(
  runtime: ClusterReader,
  stored: KubeApiServerSlice | undefined,
): Promise<string | undefined> {
  return signerOf(await readSecretKey(runtime, SERVICE_ACCOUNT_KEYS), stored?.kubernetes?.serviceAccount);
}
