import { expect } from "chai";
import {
  eventually,
  groundwork,
  hosted,
  reset,
  runtime,
  startGroundwork,
  succeed,
  writesDuring,
} from "../../bed/index.ts";
import { NS } from "../../unit/cluster-proxy/sample.ts";
import { LEAVES, certificateIn, configuration, containerOf, contentsOf, input, installClusterSets } from "./hub.ts";
import { installRealCrds, onHub, secretData } from "./hub.ts";

const BALANCER = `${NS}/proxy-agent-entrypoint`;
const block = {
  server: { replicas: 1 },
  entrypoint: { port: 443, loadBalancerService: { annotations: [{ key: "example.com/internal", value: "true" }] } },
  userServer: {},
  serviceResolvers: [{ name: "hello", clusterSet: "prod", namespace: "default", service: "hello" }],
  agent: { clusterName: "cluster1", clusterLabels: {}, replicas: 1 },
};
/** Only a garbage collector would end the pods of a deleted Deployment. */
const withoutPods = { ...block, server: { replicas: 0 }, agent: { ...block.agent, replicas: 0 } };
const assign = (ingress) => runtime.status("Service", BALANCER, { loadBalancer: { ingress: [ingress] } });

describe("cluster-proxy behind a load balancer", () => {
  before(async () => {
    await reset();
    await Promise.all([installRealCrds(), installClusterSets(), runtime.withoutControllers(["garbagecollector"])]);
  });

  it("times out without an address, says why, and writes no certificate", async () => {
    // A slow machine may spend the whole deadline before it gets to wait.
    let seconds = 2;
    const { code, stderr } = await eventually(async () => {
      const run = await groundwork(["reconcile", `--timeout=${seconds}s`], input(block));
      seconds *= 2;
      expect(run.stderr).to.include("the load balancer has no address yet");
      return run;
    });
    expect(code).to.equal(4);
    expect(stderr).to.include(`Service/${BALANCER}`);
    expect(await secretData("proxy-server")).to.equal(undefined);
    const reasons = (await configuration()).status.conditions.map(({ reason }) => reason);
    expect(reasons).to.deep.equal(["NotYetDeployed", "NotYetSigned", "NotYetSigned", "NotYetSigned"]);
  });

  it("goes on once the address appears, and puts it into the certificates and the agent's flags", async () => {
    const run = startGroundwork("reconcile", input(block));
    await run.logged("Entry point");
    await assign({ ip: "192.0.2.7" });
    const { code, stderr, exports } = await run.done;
    expect(code, stderr).to.equal(0);
    expect(exports.agentEndpoint).to.equal("192.0.2.7:443");
    for (const name of LEAVES) expect((await certificateIn(name)).checkIP("192.0.2.7")).to.equal("192.0.2.7");
    expect(containerOf(await hosted.get("Deployment", `${NS}/cluster-proxy-proxy-agent`)).args).to.include.members([
      "--proxy-server-host=192.0.2.7",
      "--proxy-server-port=443",
    ]);

    const { metadata, spec } = await onHub("Service", "proxy-agent-entrypoint");
    expect(metadata.annotations).to.include({ "example.com/internal": "true" });
    expect(metadata).to.not.have.property("ownerReferences");
    expect(spec.ports.map(({ port, targetPort }) => `${port}:${targetPort}`)).to.deep.equal(["8090:8090", "443:8091"]);
    const user = await certificateIn("cluster-proxy-user-serving-cert");
    expect(user.subjectAltName).to.include(`DNS:cluster-proxy-addon-user.${NS}.svc.cluster.local`);
    expect(exports.conditions.at(-1)).to.include({ type: "UserServerSecretSigned", status: "True" });
  });

  it("uses the host name of a load balancer that has no IP address", async () => {
    await assign({ hostname: "lb.example.test" });
    const { exports } = await succeed("reconcile", input(withoutPods));
    expect(exports.agentEndpoint).to.equal("lb.example.test:443");
    expect((await certificateIn("agent-server")).subjectAltName)
      .to.include("lb.example.test")
      .and.not.include("192.0.2.7");
  });

  it("gives up the address only on a confirmation, when the imports forget or rename the load balancer", async () => {
    const renamed = { loadBalancerService: { name: "other" } };
    for (const entrypoint of [{ hostname: "proxy.example.test" }, renamed]) {
      const writes = await writesDuring(async () => {
        const { code, stderr } = await groundwork("reconcile", input({ ...withoutPods, entrypoint }));
        expect(stderr).to.include("Its address lb.example.test would be lost").and.include("--confirm loss-");
        expect(code).to.equal(1);
      });
      expect(writes).to.deep.equal([]);
    }
  });

  it("deletes everything but namespaces and CRDs, with no garbage collector", async () => {
    await succeed("delete", input(withoutPods));
    expect(await contentsOf(runtime)).to.be.empty;
    expect(await contentsOf(hosted)).to.be.empty;
    expect(await runtime.list("ManagedProxyConfiguration")).to.be.empty;
    expect(await runtime.list("ManagedProxyServiceResolver")).to.be.empty;
    for (const cluster of [runtime, hosted])
      expect((await cluster.get("Namespace", NS)).status.phase).to.equal("Active");
  });
});
