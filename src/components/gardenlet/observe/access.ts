import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { certificatesIn, kubeconfigContents } from "../../../credentials/index.ts";
import { configMapRef, secretRef, secretText, type ClusterReader, type Live } from "../../../kube/index.ts";
import { readClientCAs, readClusterUid, type ClusterRef } from "../../../operation/index.ts";
import { attempt, isSignedBy } from "../../../pki/index.ts";
import { NAMESPACE } from "../names.ts";
import { bootstrapPlaces } from "../objects/bootstrap.ts";
import type { Settings } from "../settings/index.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";

type Kubeconfig = ReturnType<typeof kubeconfigContents>;

export const ROOT_CA = configMapRef("gardener-system-public", "kube-root-ca.crt");
const IN_CLUSTER = "https://kubernetes.default.svc";
/** Where a control plane keeps its own way into the garden. */
const CONTROL_PLANE_ACCESS = secretRef(NAMESPACE, "gardener-controller-manager-kubeconfig");

export interface LiveAccess {
  /** The CAs that the garden publishes, which the gardenlet takes at each start. */
  published: string | undefined;
  /** Those of which it accepts clients, if it says. */
  clientCAs: string | undefined;
  stored: (Kubeconfig & { secret: Live<V1Secret> }) | undefined;
  /** That of a bootstrap under way, if the garden still accepts its token. */
  bootstrap: Kubeconfig | undefined;
  /** The objects of a bootstrap that exist. */
  leftovers: ClusterRef[];
  /** The garden's address for the pods. */
  server: string;
  /** The CAs by which that address is known to be trusted, if we know any. */
  serverTrust: string | undefined;
  /** The seed cluster is the garden. */
  isGarden: boolean;
}

/** Whether a server that one bundle trusts may be trusted by the other. */
export function related(one: string | undefined, other: string | undefined): boolean {
  const reaches = (from = "", to = ""): boolean =>
    certificatesIn(from).some(
      ({ pem }) => certificatesIn(to).some((one) => one.pem === pem) || attempt(() => isSignedBy(pem, to)) === true,
    );
  return reaches(one, other) || reaches(other, one);
}

export async function readKubeconfig(cluster: ClusterReader, name: string): Promise<LiveAccess["stored"]> {
  const secret = await cluster.get<V1Secret>(secretRef(NAMESPACE, name));
  return secret && { ...kubeconfigContents(secretText(secret, "kubeconfig")), secret };
}

export async function observeAccess(
  settings: Settings,
  context: Context,
  { secrets }: Installation,
): Promise<LiveAccess> {
  const { clusters } = context;
  const seedCluster = context.cluster("seed");
  const garden = gardenOf(context);
  const places = bootstrapPlaces({ seed: settings.seed, secrets });
  const [root, clientCAs, stored, begun, neighbour, here, there, ...found] = await Promise.all([
    garden.get<V1ConfigMap>(ROOT_CA),
    readClientCAs(garden),
    readKubeconfig(seedCluster, secrets.kubeconfig),
    readKubeconfig(seedCluster, secrets.bootstrap),
    readKubeconfig(seedCluster, CONTROL_PLANE_ACCESS.name),
    readClusterUid(seedCluster),
    readClusterUid(garden),
    ...places.map(({ cluster, ref }) => clusters[cluster]?.get(ref)),
  ]);
  const published = root?.data?.["ca.crt"];
  const isGarden = here !== undefined && here === there;
  // The seed cluster may run the control plane of another garden.
  const inside = isGarden ? IN_CLUSTER : related(neighbour?.ca, published) ? neighbour?.server : undefined;
  const server = settings.server ?? stored?.server ?? inside ?? garden.server;
  return {
    published,
    clientCAs,
    stored,
    bootstrap: begun?.token && (await garden.acceptsToken(begun.token)) ? begun : undefined,
    leftovers: places.filter((_, index) => found[index]),
    server,
    serverTrust: [{ server: garden.server, ca: garden.certificateAuthority }, neighbour].find(
      (one) => one?.server === server && one.ca,
    )?.ca,
    isGarden,
  };
}
