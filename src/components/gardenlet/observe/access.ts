import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { certificatesIn, kubeconfigContents } from "../../../credentials/index.ts";
import { PUBLISHED_ROOT_CA } from "../../../gardener-api/index.ts";
import { secretRef, secretText, type ClusterReader, type Live } from "../../../kube/index.ts";
import { readClientCAs, readClusterUid, type ClusterRef } from "../../../operation/index.ts";
import { attempt, isSignedBy } from "../../../pki/index.ts";
import { NAMESPACE } from "../names.ts";
import { bootstrapPlaces } from "../objects/bootstrap.ts";
import type { Settings } from "../settings/index.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";

type Kubeconfig = ReturnType<typeof kubeconfigContents>;

const IN_CLUSTER = "https://kubernetes.default.svc";
/** The kubeconfig of a control plane in the seed cluster. It shows the garden's address inside that cluster. */
const CONTROL_PLANE_ACCESS = secretRef(NAMESPACE, "gardener-controller-manager-kubeconfig");

export interface LiveAccess {
  /** The CAs that the garden publishes. The gardenlet stores them at each start. */
  published: string | undefined;
  /** The CAs whose client certificates the garden accepts, if it publishes them. */
  clientCAs: string | undefined;
  stored: (Kubeconfig & { secret: Live<V1Secret> }) | undefined;
  /** The kubeconfig of a bootstrap in progress, if the garden still accepts its token. */
  bootstrap: Kubeconfig | undefined;
  /** The bootstrap objects that exist. */
  leftovers: ClusterRef[];
  /** The garden's address for the pods. */
  server: string;
  /** The CAs that are known to verify that address, if any are known. */
  serverTrust: string | undefined;
  /** The seed cluster is the garden. */
  isGarden: boolean;
}

/** Whether a certificate in one bundle is also in the other bundle, or is signed by it. */
export function bundlesOverlap(one: string | undefined, other: string | undefined): boolean {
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
  const [root, clientCAs, stored, bootstrap, controlPlane, seedUid, gardenUid, ...found] = await Promise.all([
    garden.get<V1ConfigMap>(PUBLISHED_ROOT_CA),
    readClientCAs(garden),
    readKubeconfig(seedCluster, secrets.kubeconfig),
    readKubeconfig(seedCluster, secrets.bootstrap),
    readKubeconfig(seedCluster, CONTROL_PLANE_ACCESS.name),
    readClusterUid(seedCluster),
    readClusterUid(garden),
    ...places.map(({ cluster, ref }) => clusters[cluster]?.get(ref)),
  ]);
  const published = root?.data?.["ca.crt"];
  const isGarden = seedUid !== undefined && seedUid === gardenUid;
  // The seed cluster may run the control plane of another garden.
  const controlPlaneServer = bundlesOverlap(controlPlane?.ca, published) ? controlPlane?.server : undefined;
  const inside = isGarden ? IN_CLUSTER : controlPlaneServer;
  const server = settings.server ?? stored?.server ?? inside ?? garden.server;
  return {
    published,
    clientCAs,
    stored,
    bootstrap: bootstrap?.token && (await garden.acceptsToken(bootstrap.token)) ? bootstrap : undefined,
    leftovers: places.filter((_, index) => found[index]),
    server,
    serverTrust: [{ server: garden.server, ca: garden.certificateAuthority }, controlPlane].find(
      (one) => one?.server === server && one.ca,
    )?.ca,
    isGarden,
  };
}
