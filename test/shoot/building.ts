// From an empty node to a Shoot that its user can work with.
import { expect } from "chai";
import { load } from "js-yaml";
import { runtime, writesDuring } from "../bed/index.ts";
import { auditEvents, refusalsIn } from "../landscape/audit.ts";
import { isAllowed } from "../network/evaluate.ts";
import { pauseImage } from "../node/bed/layout.ts";
import { inTime, isReady, livePods } from "../node/scenario.ts";
import { GATEWAY_ADDRESS } from "./addresses.ts";
import { startGateway } from "./gateway.ts";
import { kubectlWith } from "./kubectl.ts";
import { SEED } from "./landscape.ts";
import { addressesOf } from "./name-server.ts";
import { lastGardenAccess, providerPods } from "./provider.ts";
import { adminKubeconfig, API_NAMES, CONTROL_PLANE, shoot, SHOOTS, untilSucceeded } from "./shoot.ts";

const WORKLOADS = [
  "etcd-events",
  "etcd-main",
  "gardener-resource-manager",
  "kube-apiserver",
  "kube-controller-manager",
];

async function endOf({ metadata: { namespace, labels }, status }) {
  const { metadata } = await runtime.get("Namespace", namespace);
  return { ip: status.podIP, namespace, namespaceLabels: metadata.labels, labels };
}

/** Groundwork's writes to the garden so far, without dry runs and reviews. */
async function gardenWrites() {
  const isWrite = ({ verb, requestURI, objectRef }) =>
    /create|update|patch|delete/.test(verb) &&
    !requestURI.includes("dryRun=") &&
    !objectRef.resource.endsWith("reviews");
  const events = (await auditEvents()).filter((event) => event.userAgent === "groundwork" && isWrite(event));
  return events.map(({ verb, requestURI }) => `${verb} ${requestURI}`);
}

export function seedScenarios(shared) {
  it("goes from an empty node to a ready Seed in one run", async () => {
    await shared.landscape.succeed("reconcile");
    const { status } = await (await shared.landscape.garden()).request("GET", SEED);
    expect(status.lastOperation.state).to.equal("Succeeded");
    expect(status.conditions.filter((one) => one.status !== "True")).to.deep.equal([]);
  });

  it("has a provider-local that has reached the garden at its first start, and has written the Seed's DNS record", async () => {
    const garden = await shared.landscape.garden();
    await inTime(() => lastGardenAccess(garden));
    const restarts = (await providerPods()).map(({ status }) => status.containerStatuses[0].restartCount);
    expect([...new Set(restarts)]).to.deep.equal([0]);
    expect(await addressesOf("any.ingress.local.gardener.cloud")).to.deep.equal([GATEWAY_ADDRESS]);
  });

  it("has policies that let provider-local reach the garden and not its etcd, as a stand-in reads them", async () => {
    const policies = await runtime.list("NetworkPolicy");
    const provider = await endOf((await providerPods())[0]);
    const gardenEnd = async (component) => endOf((await livePods("garden", `component=${component}`))[0]);
    expect(isAllowed(policies, provider, await gardenEnd("kube-apiserver"), 8443)).to.equal(true);
    expect(isAllowed(policies, provider, await gardenEnd("etcd"), 2379)).to.equal(false);
  });
}

export function shootScenarios(shared) {
  const kubectl = (...args) => kubectlWith(shared.kubeconfig)(...args);
  const readNote = (...flags) => kubectl("get", "configmap", "note", "--output=jsonpath={.data.text}", ...flags);

  it("builds a healthy Shoot of real programs, for which no stand-in writes a status", async () => {
    const garden = await shared.landscape.garden();
    await garden.request("POST", SHOOTS, shoot);
    await untilSucceeded(garden, "Create");
    const pods = await livePods(CONTROL_PLANE);
    const workloadOf = ({ metadata }) => WORKLOADS.find((name) => metadata.name.startsWith(name)) ?? metadata.name;
    expect([...new Set(pods.map(workloadOf))]).to.have.members(WORKLOADS);
    expect(pods).to.have.length(7);
    expect(pods.flatMap(({ spec }) => spec.containers.map(({ image }) => image))).to.not.include(pauseImage);
    expect([...shared.node.namespacesWithStatuses]).to.not.be.empty.and.not.include(CONTROL_PLANE);
  });

  it("gives a kubeconfig with which kubectl writes to the Shoot, and reads under both of its names", async () => {
    shared.kubeconfig = await adminKubeconfig(await shared.landscape.garden());
    await kubectl("create", "configmap", "note", "--from-literal=text=kept");
    const { clusters, contexts } = load(shared.kubeconfig);
    for (const name of API_NAMES) {
      const cluster = clusters.find((one) => one.cluster.server === `https://${name}`);
      const context = contexts.find((one) => one.context.cluster === cluster.name);
      expect(await readNote(`--context=${context.name}`)).to.equal("kept");
    }
  });

  it("reaches the Shoot only through the gateway's stand-in", async () => {
    await shared.stopGateway();
    const answer = await readNote().catch(({ stderr }) => stderr);
    shared.stopGateway = await startGateway();
    expect(answer).to.include("refused");
  });

  it("keeps the Shoot's data when its etcd's pod is deleted", async () => {
    const key = `${CONTROL_PLANE}/etcd-main-0`;
    const { metadata } = await runtime.delete("Pod", key);
    await inTime(async () => {
      const pod = await runtime.get("Pod", key);
      return pod.metadata.uid !== metadata.uid && isReady(pod);
    });
    expect(await inTime(() => readNote())).to.equal("kept");
    await inTime(async () => (await livePods(CONTROL_PLANE)).every(isReady));
    await untilSucceeded(await shared.landscape.garden(), "Create");
  });

  it("has the seed authorizer refuse the gardenlet and provider-local nothing but ManagedSeeds", async () => {
    const events = (await auditEvents()).filter(({ user }) => /system:seed:|:seed-local:/.test(user.username));
    expect(events.length).to.be.above(50);
    expect(refusalsIn(events).filter((one) => one !== "get managedseeds")).to.deep.equal([]);
  });

  it("repeats with no change, and with no write to either cluster but Leases", async () => {
    const before = await gardenWrites();
    expect(before).to.not.deep.equal([]);
    let run;
    const writes = await writesDuring(async () => (run = await shared.landscape.succeed("reconcile", "--output=json")));
    const changes = JSON.parse(run.stdout).parts.flatMap((part) => part.changes);
    expect(changes.filter(({ outcome }) => outcome !== "unchanged")).to.deep.equal([]);
    expect(writes).to.deep.equal([]);
    expect(await gardenWrites()).to.deep.equal(before);
    await shared.landscape.succeed("status");
  });
}
