// A stand-in for a gardenlet, in the test's process. It bootstraps as the real one does, but signs its own certificate
// with the garden's CA. It writes a Seed that is ready at once, and deploys nothing.
import { X509Certificate } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "js-yaml";
import { issue } from "../certificates.ts";
import { Client } from "../client.ts";
import { releases } from "../gardener/releases.ts";
import { kubeconfigText } from "../kubeconfig.ts";

const SEEDS = "/apis/core.gardener.cloud/v1beta1/seeds";
const INSTALLATIONS = "/apis/core.gardener.cloud/v1beta1/controllerinstallations";
const LEASES = "gardener-system-seed-lease";
const BEAT_MS = 1000;
/**
 * Only the real controller manager marks a Seed without a heartbeat as unknown, and asks a Seed to install extensions.
 */
const isWatched = releases().length > 0;
const decoded = (text) => text && Buffer.from(text, "base64").toString();

export function accessIn(kubeconfig) {
  const { clusters, users } = load(kubeconfig);
  const { cluster } = clusters[0];
  const { user } = users[0];
  const [crt, key] = ["certificate", "key"].map((part) => decoded(user[`client-${part}-data`]));
  return { server: cluster.server, ca: decoded(cluster["certificate-authority-data"]), token: user.token, crt, key };
}

export const gardenletPair = (garden, seed, more) =>
  issue(garden.clientCa, {
    name: `gardener.cloud:system:seed:${seed}`,
    groups: ["gardener.cloud:system:seeds"],
    ...more,
  });

async function signedIn(access) {
  const client = new Client(access);
  const review = client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {});
  return (await review.finally(() => client.close())).status.userInfo.username;
}

function conditionsOf(statuses) {
  const now = new Date().toISOString();
  const rest = { reason: "Ready", message: "ready", lastTransitionTime: now, lastUpdateTime: now };
  return Object.entries(statuses).map(([type, status]) => ({ type, status, ...rest }));
}

class StandIn {
  /** How many certificates the gardenlet has asked for. */
  requests = 0;
  /** Whether the garden signs those certificates. */
  signs = true;
  /** Why the gardenlet's last round failed. */
  failure;
  #seedCluster;
  #garden;
  #started;
  #seed;
  #lastBeat = 0;
  #running = true;
  #loop;

  constructor(seedCluster, garden, pauseMs) {
    [this.#seedCluster, this.#garden] = [seedCluster, garden];
    this.#loop = (async () => {
      for (; this.#running; await sleep(pauseMs)) this.failure = await this.#round().catch((error) => error);
    })();
  }

  stop() {
    this.#running = false;
    return this.#loop;
  }

  /** Acts like a restarted container: the gardenlet writes its Seed again. */
  restart() {
    this.#started = undefined;
  }

  #read(path) {
    return this.#seedCluster.request("GET", `/api/v1/namespaces/garden/${path}`).catch((error) => {
      if (error.status !== 404) throw error;
    });
  }

  async #round() {
    const { items } = await this.#read("pods?labelSelector=role%3Dgardenlet");
    const [pod] = items
      .filter(({ metadata, status }) => !metadata.deletionTimestamp && status.phase === "Running")
      .sort((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp));
    if (!pod) return undefined;
    if (this.#started?.includes(pod.metadata.uid)) return this.#beat();
    const file = pod.spec.volumes.find(({ name }) => name === "gardenlet-config").configMap.name;
    const config = load((await this.#read(`configmaps/${file}`)).data["config.yaml"]);
    const stored = await this.#read(`secrets/${config.gardenClientConnection.kubeconfigSecret.name}`);
    const access = stored ? accessIn(decoded(stored.data.kubeconfig)) : await this.#bootstrap(config);
    if (new Date(new X509Certificate(access.crt).validTo) < new Date()) throw new Error("its certificate has expired");
    await signedIn(access);
    this.#seed = config.seedConfig.metadata.name;
    await this.#garden.namespace(LEASES);
    await this.#beat();
    await this.#register(config.seedConfig, pod);
    this.#started = [pod.metadata.uid];
    return undefined;
  }

  async #beat() {
    if (Date.now() - this.#lastBeat < BEAT_MS) return;
    this.#lastBeat = Date.now();
    await this.#garden.apply({
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { namespace: LEASES, name: this.#seed },
      spec: { renewTime: new Date().toISOString().replace("Z", "000Z") },
    });
    if (!isWatched) return;
    const { items } = await this.#garden.request("GET", INSTALLATIONS);
    const conditions = conditionsOf({ Valid: "True", Installed: "True", Healthy: "True", Progressing: "False" });
    for (const { metadata, spec, status } of items) {
      if (spec.seedRef.name !== this.#seed || status?.conditions) continue;
      await this.#garden.statusAt(`${INSTALLATIONS}/${metadata.name}`, { conditions });
    }
  }

  async #bootstrap({ gardenClientConnection: { bootstrapKubeconfig, kubeconfigSecret }, seedConfig }) {
    const seed = seedConfig.metadata.name;
    const given = accessIn(decoded((await this.#read(`secrets/${bootstrapKubeconfig.name}`)).data.kubeconfig));
    const user = await signedIn(given);
    if (!this.signs) return this.#askInVain(given);
    this.requests++;
    const access = { server: given.server, ca: given.ca, ...(await gardenletPair(this.#garden, seed)) };
    const secrets = "/api/v1/namespaces/garden/secrets";
    await this.#seedCluster.request("POST", secrets, {
      metadata: { name: kubeconfigSecret.name },
      stringData: { kubeconfig: kubeconfigText(access) },
    });
    const name = user.split(":").at(-1);
    const binding = `/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/gardener.cloud:system:seed-bootstrapper:garden:${name}`;
    const inGarden = user.startsWith("system:bootstrap:")
      ? [`/api/v1/namespaces/kube-system/secrets/bootstrap-token-${name}`]
      : [`/api/v1/namespaces/garden/serviceaccounts/${name}`, binding];
    for (const path of inGarden) await this.#garden.raw("DELETE", path);
    await this.#seedCluster.raw("DELETE", `${secrets}/${bootstrapKubeconfig.name}`);
    return access;
  }

  /** Files a real request, and approves it in place of Gardener's controller manager. */
  async #askInVain(given) {
    const { certificateRequest } = await import("./request.ts");
    const requests = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
    const client = new Client(given);
    const filed = await client
      .request("POST", requests, (await certificateRequest("first")).object)
      .finally(() => client.close());
    const status = { conditions: [{ type: "Approved", status: "True" }] };
    await this.#garden.request("PUT", `${requests}/${filed.metadata.name}/approval`, { ...filed, status });
    throw new Error("it has no certificate");
  }

  async #register({ metadata, spec }, pod) {
    const path = `${SEEDS}/${metadata.name}`;
    const { status: code, body: live } = await this.#garden.raw("GET", path);
    const object = { apiVersion: "core.gardener.cloud/v1beta1", kind: "Seed", spec };
    const annotations = { ...live.metadata?.annotations, ...metadata.annotations };
    const seed = await (code === 200
      ? this.#garden.request("PUT", path, { ...live, ...object, metadata: { ...live.metadata, annotations } })
      : this.#garden.request("POST", SEEDS, { ...object, metadata }));
    const now = new Date().toISOString();
    const types = ["GardenletReady", "ExtensionsReady", "SeedSystemComponentsHealthy", "BackupBucketsReady"];
    const status = {
      observedGeneration: seed.metadata.generation,
      clusterIdentity:
        seed.status?.clusterIdentity ??
        (await this.#seedCluster.request("GET", "/api/v1/namespaces/kube-system")).metadata.uid,
      gardener: { id: "stand-in", name: pod.metadata.name, version: pod.spec.containers[0].image.split(":").at(-1) },
      lastOperation: { type: "Reconcile", state: "Succeeded", progress: 100, description: "done", lastUpdateTime: now },
      conditions: conditionsOf(Object.fromEntries(types.map((type) => [type, "True"]))),
    };
    await this.#garden.statusAt(path, status);
  }
}

/** `seedCluster` is any client of that cluster, and `garden` a cluster of the bed. */
export const startGardenlet = (seedCluster, garden, pauseMs = 100) => new StandIn(seedCluster, garden, pauseMs);
