// The table of flows against the objects that Groundwork renders. The gardenlet's and the resource manager's policies,
// and the network plugin, are stand-ins.
import { expect } from "chai";
import { readFileSync } from "node:fs";
import { etcdPolicy } from "../../../src/components/gardener/etcd/members/policy.ts";
import { seedClusterObjects } from "../../../src/components/gardenlet/objects/index.ts";
import { workload } from "../../../src/components/gardenlet/objects/workload.ts";
import { merged } from "../../bed/merged.ts";
import { isAllowed } from "../../network/evaluate.ts";
import * as table from "../../network/flows.ts";
import { gardenletPolicies, servicePolicies } from "../../network/seed-policies.ts";
import { run } from "../gardener/fields/landscape.ts";
import { base, entry, read } from "./input.ts";

const { FLOWS, NAMESPACES, NEIGHBOUR_SERVICES, NEIGHBOURS, OUTSIDE, podLabelsOf, WORKLOADS, wrongFlows } = table;
const namespaces = { garden: {}, ...NAMESPACES };
const backup = { secretRef: undefined, credentials: { RCLONE_CONFIG_STORE_TYPE: "s3" } };
const denyAll = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata: { name: "deny-all" }, spec: {} };
const seedNamespace = {
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name: "garden", labels: { "high-availability-config.resources.gardener.cloud/consider": "true" } },
};

/** `live` is in the runtime cluster before the control plane's run. */
async function render({ live = [] } = {}) {
  const { parts, errors } = await read(merged(base, { virtualGarden: { etcd: { backup } }, seeds: [entry()] }));
  expect(errors).to.deep.equal([]);
  const { after } = await run(parts["control-plane"], { secrets: live });
  const seed = parts["seed/first"];
  const { deployment } = workload(seed, { secrets: { kubeconfig: "a", bootstrap: "b" }, restarts: 0 });
  return {
    controlPlane: after.desired.filter(({ cluster }) => cluster === "runtime").map(({ object }) => object),
    gardenlet: (beside) => [...seedClusterObjects(seed, beside).map(({ object }) => object), deployment],
  };
}

function passesWith(objects, { besideGardenlet = true } = {}) {
  const ofKind = (kind) => objects.filter((object) => object.kind === kind);
  const ofSeed = [
    ...Object.keys(namespaces).flatMap(gardenletPolicies),
    ...[...ofKind("Service"), ...NEIGHBOUR_SERVICES].flatMap((service) => servicePolicies(service, namespaces)),
  ];
  const policies = [...ofKind("NetworkPolicy"), ...(besideGardenlet ? ofSeed : [])];
  const workloads = ["Deployment", "StatefulSet", "CronJob"].flatMap(ofKind);
  const endOf = (name) => {
    if (OUTSIDE.includes(name)) return { ip: "198.51.100.2" };
    const { namespace, labels } = NEIGHBOURS[name] ?? {
      namespace: "garden",
      labels: podLabelsOf(workloads.find(({ metadata }) => metadata.name === WORKLOADS[name])),
    };
    return { ip: "10.2.0.2", namespace, namespaceLabels: namespaces[namespace], labels };
  };
  return ({ from, to, port }) => isAllowed(policies, endOf(from), endOf(to), port);
}

describe("the flows of a landscape, with stand-ins for the Seed's policies and for a network plugin", () => {
  const open = FLOWS.filter(({ isOpen }) => isOpen);
  let controlPlane, gardenlet;
  before(async () => ({ controlPlane, gardenlet } = await render()));

  it("are as the table says beside our gardenlet", async () => {
    const passes = passesWith([...controlPlane, ...gardenlet({ etcdHasPolicy: true })]);
    expect(await wrongFlows(passes)).to.deep.equal([]);
  });

  it("are the same beside someone else's gardenlet, although its resource manager's policies select our pods", async () => {
    const inGarden = (policy, labels) => merged(policy, { metadata: { namespace: "garden", labels } });
    const oneFlow = { ...denyAll, metadata: { name: "one" }, spec: { podSelector: {}, egress: [{ ports: [{}] }] } };
    const live = [
      seedNamespace,
      inGarden(denyAll),
      inGarden(oneFlow, { "networking.resources.gardener.cloud/service-name": "one" }),
    ];
    const passes = passesWith([...(await render({ live })).controlPlane, ...gardenlet(undefined)]);
    expect(await wrongFlows(passes)).to.deep.equal([]);
  });

  it("keep etcd closed without a gardenlet", async () => {
    const objects = [...controlPlane, ...gardenlet(undefined).filter(({ kind }) => kind === "Deployment")];
    const flows = FLOWS.filter(({ to, isOpen }) => isOpen || to === "etcd");
    expect(await wrongFlows(passesWith(objects, { besideGardenlet: false }), flows)).to.deep.equal([]);
  });

  it("stay open while only the control plane, or only the gardenlet, knows of etcd's policy", async () => {
    const withoutPolicy = controlPlane.filter(({ kind }) => kind !== "NetworkPolicy");
    for (const objects of [controlPlane, withoutPolicy]) {
      expect(await wrongFlows(passesWith([...objects, ...gardenlet({ etcdHasPolicy: false })]), open)).to.deep.equal(
        [],
      );
    }
  });

  it("let the user's own kube-apiserver reach etcd from anywhere, but only its client port", () => {
    const policy = etcdPolicy({ foreignKubeApiServer: true });
    const passes = passesWith([...controlPlane.filter(({ kind }) => kind !== "NetworkPolicy"), policy]);
    expect([2379, 2380].map((port) => passes({ from: "any other pod", to: "etcd", port }))).to.deep.equal([
      true,
      false,
    ]);
  });

  it("are listed in docs/network.md", () => {
    const [needed, closed] = readFileSync("docs/network.md", "utf8").split("## Closed flows");
    const flowsIn = (text, isOpen) =>
      [...text.matchAll(/^\| (.+?) +\| (.+?) +\| (\d+) +\|/gm)].flatMap(([, sources, to, port]) =>
        sources.split(", ").map((from) => ({ from, to, port: Number(port), isOpen })),
      );
    expect([...flowsIn(needed, true), ...flowsIn(closed, false)]).to.have.deep.members(FLOWS);
  });
});
