// The table of flows, beside the policies that the real gardenlet and resource manager write.
import { expect } from "chai";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "../bed/index.ts";
import { addOutsideHost, connects, listenIn, networkNamespaces } from "../network/connections.ts";
import { isAllowed } from "../network/evaluate.ts";
import * as table from "../network/flows.ts";
import { pauseImage } from "../node/bed/layout.ts";
import { inTime, isReady, livePods } from "../node/scenario.ts";
import { gardenOf, listSeeds, podIds, QUIET_SCHEDULE, underLoad } from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import { nodePrograms } from "../node/virtual-garden/programs.ts";
import { runScheduledBackup } from "../node/virtual-garden/store.ts";
import { addressTests } from "./addresses.ts";
import { describeLandscape, example } from "./example.ts";

const { FLOWS, NAMESPACES, NEIGHBOUR_SERVICES, NEIGHBOURS, OUTSIDE, podLabelsOf, WORKLOADS, wrongFlows } = table;
const isEnforced = existsSync(join(nodePrograms, "kube-router"));
const OPEN_POLICY = "garden/allow-all-of-gardener-controlplane";
const ETCD_POLICY = "garden/virtual-garden-etcd-main";
const JOBS = Object.keys(WORKLOADS).filter((name) => name.endsWith(" Job"));
const podName = (name) => `stand-in-${name.toLowerCase().replace(/\W+/g, "-")}`;

async function startPod(name, { namespace, labels }) {
  const spec = { containers: [{ name: "pause", image: pauseImage }], terminationGracePeriodSeconds: 1 };
  // A new namespace gets its ServiceAccount a moment later.
  await inTime(() => runtime.get("ServiceAccount", `${namespace}/default`));
  await runtime.create({ apiVersion: "v1", kind: "Pod", metadata: { name: podName(name), namespace, labels }, spec });
  return inTime(async () => {
    const pod = await runtime.get("Pod", `${namespace}/${podName(name)}`);
    return isReady(pod) && [pod];
  });
}

/** A Job's pod is gone too soon, so an idle pod with its labels stands in for it. */
async function podsOf(name) {
  if (name in NEIGHBOURS) return startPod(name, NEIGHBOURS[name]);
  const key = `garden/${WORKLOADS[name]}`;
  if (JOBS.includes(name))
    return startPod(name, { namespace: "garden", labels: podLabelsOf(await runtime.get("CronJob", key)) });
  const { spec } = await runtime.get(name === "etcd" ? "StatefulSet" : "Deployment", key);
  const selector = Object.entries(spec.selector.matchLabels).map((pair) => pair.join("="));
  return livePods("garden", selector.join());
}

/** Maps each name of the table to its ends. etcd has one for each member. */
async function endsOfFlows(outsideIp) {
  const entries = [...Object.keys(WORKLOADS), ...Object.keys(NEIGHBOURS)].map(async (name) => {
    const ends = (await podsOf(name)).map(async ({ metadata: { namespace, labels }, status }) => {
      const { metadata } = await runtime.get("Namespace", namespace);
      return { ip: status.podIP, namespace, namespaceLabels: metadata.labels, labels };
    });
    return [name, await Promise.all(ends)];
  });
  return Object.fromEntries([...(await Promise.all(entries)), ...OUTSIDE.map((name) => [name, [{ ip: outsideIp }]])]);
}

describeLandscape(`the network of a landscape, ${isEnforced ? "enforced by kube-router" : "not enforced"}`, () => {
  let store, outside, garden, ends;
  const changes = {};
  const stops = [];
  const pairOf = ({ from, to }) => [ends[from][0], ends[to].at(-1)];

  before(async () => {
    store = await startObjectStore();
    outside = await addOutsideHost();
    const backup = { ...store.withCredentials, persistentVolumeClaim: null, schedule: QUIET_SCHEDULE };
    const resources = { requests: { cpu: "20m", memory: "100M" } };
    changes.overlay = { virtualGarden: { etcd: { replicas: 3, resources, backup } } };
  });
  after(async () => {
    for (const stop of stops) stop();
    await Promise.all([store?.stop(), outside?.remove()]);
  });

  it("gets a ready Seed, and backs up beside its gardenlet", async () => {
    garden = await gardenOf((await example.succeed("reconcile", changes)).exports);
    expect(await runtime.get("NetworkPolicy", "garden/deny-all")).to.not.equal(undefined);
    expect(await runScheduledBackup()).to.equal("succeeded");
  });

  it("goes from the policies of 0.2.0 to the present ones with no failed call, and restarts no etcd", async () => {
    const { spec } = await runtime.get("NetworkPolicy", OPEN_POLICY);
    const matchExpressions = spec.podSelector.matchExpressions.filter(({ key }) => key !== "component");
    await runtime.patch("NetworkPolicy", OPEN_POLICY, { spec: { podSelector: { matchExpressions } } });
    await runtime.delete("NetworkPolicy", ETCD_POLICY);
    const members = await podIds("component=etcd");
    // New pods must find etcd under the new policies.
    changes.overlay.virtualGarden.kubeAPIServer = { eventTTL: "2h" };
    await underLoad(garden, () => example.succeed("reconcile", changes));
    expect((await runtime.get("NetworkPolicy", OPEN_POLICY)).spec).to.deep.equal(spec);
    expect(await podIds("component=etcd")).to.deep.equal(members);
  });

  it("has live policies that allow just the flows of the table, as a stand-in reads them", async () => {
    for (const [name, labels] of Object.entries(NAMESPACES)) await runtime.namespace(name, labels);
    for (const service of NEIGHBOUR_SERVICES) await runtime.create(service);
    ends = await endsOfFlows(outside.ip);
    await inTime(async () => {
      const policies = await runtime.list("NetworkPolicy");
      return expect(await wrongFlows((flow) => isAllowed(policies, ...pairOf(flow), flow.port))).to.deep.equal([]);
    });
  });

  if (isEnforced) {
    it("passes a connection for every open flow, and for no closed one", async () => {
      const namespaces = (await networkNamespaces()).set(outside.ip, outside.namespace);
      const targets = new Map(FLOWS.map((flow) => [`${pairOf(flow)[1].ip}:${flow.port}`, flow]));
      for (const flow of targets.values()) {
        const [, { ip }] = pairOf(flow);
        if (!(flow.to in WORKLOADS)) stops.push(await listenIn(namespaces.get(ip), flow.port));
        // No policy applies to the node. So a later refusal is a policy's, and not that of a port that nobody serves.
        expect(await connects(undefined, ip, flow.port), `${flow.to}:${flow.port}`).to.equal(true);
      }
      const passes = (flow) => {
        const [source, target] = pairOf(flow);
        expect(namespaces.get(source.ip), flow.from).to.be.a("string");
        return connects(namespaces.get(source.ip), target.ip, flow.port);
      };
      // kube-router takes a moment to follow the policies.
      await inTime(async () => expect(await wrongFlows(passes)).to.deep.equal([]));
      const log = readFileSync(join(process.env.BED_DIR, "kube-router.log"), "utf8");
      expect(log.match(/.*Aborting sync.*/g)).to.equal(null);
    });
  }

  it("has nothing to change beside those neighbours", async () => {
    for (const name of JOBS) await runtime.delete("Pod", `garden/${podName(name)}`);
    await example.succeed("plan", changes);
  });

  addressTests(changes);

  it("keeps the control plane's flows open after the Seed is deleted, while an admission stays", async () => {
    await example.succeed(["delete", "--only=seed/first"], changes);
    const policies = await runtime.list("NetworkPolicy");
    const isOurs = (name) => name !== "gardenlet" && (name in WORKLOADS || OUTSIDE.includes(name));
    const flows = FLOWS.filter(({ from, to, isOpen }) => isOurs(from) && isOurs(to) && (isOpen || to === "etcd"));
    expect(await wrongFlows((flow) => isAllowed(policies, ...pairOf(flow), flow.port), flows)).to.deep.equal([]);
    expect(await listSeeds(garden)).to.deep.equal([]);
  });
});
