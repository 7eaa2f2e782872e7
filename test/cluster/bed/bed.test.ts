import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";
import { expect } from "chai";
import { Client, eventually, garden, pods, reset, runtime } from "../../bed/index.ts";

function deployment(name, { image = "example.test/app:v1", volumes, env } = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { volumes, containers: [{ name: "app", image, env }] } };
  // Longer than `eventually` waits, so that only the scaled clock can make it available in time.
  const spec = { minReadySeconds: 70, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, namespace: "default" }, spec };
}

const podOf = async (name) => (await runtime.list("Pod", { labelSelector: `app=${name}` }))[0];
const available = (name, cluster = runtime) =>
  eventually(async () => (await cluster.get("Deployment", `default/${name}`)).status.availableReplicas === 1);
const waiting = (name, reason) =>
  eventually(async () => expect((await podOf(name)).status.containerStatuses[0].state.waiting.reason).to.equal(reason));

describe("the test bed", () => {
  beforeEach(reset);

  it("has no network but loopback, and resolves Service names itself", async () => {
    expect(Object.keys(networkInterfaces())).to.deep.equal(["lo"]);
    expect((await lookup("kubernetes.default.svc")).address).to.equal("10.0.0.1");
  });

  it("makes a Deployment available in either cluster, with minReadySeconds on a scaled clock", async () => {
    for (const cluster of [runtime, garden]) {
      await cluster.create(deployment("plain"));
      await available("plain", cluster);
    }
  });

  it("reports failing pods as a kubelet does", async () => {
    const env = [{ name: "A", valueFrom: { secretKeyRef: { name: "late", key: "a" } } }];
    await pods.set("crashing", "crash", { log: "first words\nlast words" });
    await runtime.create(deployment("crashing"));
    await runtime.create(deployment("pulling", { image: "example.test/app:unpullable" }));
    await runtime.create(deployment("pending", { image: "example.test/app:unschedulable" }));
    await runtime.create(deployment("configured", { env }));
    await runtime.create(deployment("mounting", { volumes: [{ name: "late", secret: { secretName: "late" } }] }));

    await waiting("crashing", "CrashLoopBackOff");
    await waiting("pulling", "ImagePullBackOff");
    await waiting("configured", "CreateContainerConfigError");
    await waiting("mounting", "ContainerCreating");
    await eventually(async () => (await podOf("pending")).status.conditions[0].reason === "Unschedulable");
    const log = `/api/v1/namespaces/default/pods/${(await podOf("crashing")).metadata.name}/log`;
    expect(await runtime.request("GET", `${log}?previous=true&tailLines=1`)).to.equal("last words\n");

    await pods.release();
    await runtime.putSecret("default/late", { a: "b" });
    await Promise.all(["crashing", "configured", "mounting"].map((name) => available(name)));
  });

  it("records Groundwork's requests and nobody else's", async () => {
    const mark = await runtime.mark();
    const user = new Client({ server: runtime.server, ca: runtime.ca.crt, token: runtime.token });
    await runtime.namespace("unrecorded");
    await user.request("POST", "/api/v1/namespaces", { metadata: { name: "recorded" } });
    await user.request("GET", "/api/v1/namespaces/recorded");
    expect((await runtime.requests(mark)).map(({ verb }) => verb)).to.deep.equal(["create", "get"]);
    expect((await runtime.writes(mark)).map(({ name }) => name)).to.deep.equal(["recorded"]);
  });

  it("resets objects that finalizers hold, and changes to built-in ones", async () => {
    await runtime.create({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: "held", finalizers: ["example.test/hold"] },
    });
    await runtime.patch("Namespace", "default", { metadata: { labels: { edited: "true" } } });
    await runtime.create(deployment("plain"));
    await available("plain");
    await reset();
    expect(await runtime.get("Namespace", "held")).to.equal(undefined);
    expect((await runtime.get("Namespace", "default")).metadata.labels).not.to.have.property("edited");
    expect(await runtime.list("Pod")).to.deep.equal([]);
  });
});
