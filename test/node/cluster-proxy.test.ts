import { join } from "node:path";
import { expect } from "chai";
import { reset, runtime, succeed } from "../bed/index.ts";
import { input } from "../cluster/cluster-proxy/hub.ts";
import { NS } from "../unit/cluster-proxy/sample.ts";
import { loadProxy } from "./bed/cluster-proxy.ts";
import { logOf } from "./bed/index.ts";
import { inTime, livePods, PATIENCE, reconcile } from "./scenario.ts";

const programs = process.env.NETWORK_PROXY_BIN_DIR;
/** Each program answers `/readyz` with 200 only while it is connected to the other. */
const HEALTH_PORTS = { "proxy-server": 8092, "proxy-agent": 8093 };

describe("the real proxy server and agent", function () {
  this.timeout(PATIENCE);
  const title = "start in their pods, and connect through the Service";
  if (!programs) return it.skip(`${title} (needs apiserver-network-proxy in NETWORK_PROXY_BIN_DIR)`);

  it(title, async () => {
    await reset();
    await loadProxy({ "/proxy-server": join(programs, "server"), "/proxy-agent": join(programs, "agent") });
    const block = {
      server: { replicas: 1 },
      entrypoint: { hostname: `proxy-entrypoint.${NS}.svc.cluster.local` },
      agent: { clusterName: "cluster1", replicas: 1 },
    };
    await succeed(reconcile, input(block, { hostedCluster: runtime.target }));

    const pods = await livePods(NS, "");
    expect(pods.map(({ spec }) => spec.containers[0].name)).to.have.members(Object.keys(HEALTH_PORTS));
    for (const pod of pods) {
      const [{ name, restartCount }] = pod.status.containerStatuses;
      expect(restartCount, await logOf(pod)).to.equal(0);
      await inTime(async () => {
        const { status } = await fetch(`http://${pod.status.podIP}:${HEALTH_PORTS[name]}/readyz`);
        return expect(status, await logOf(pod)).to.equal(200);
      });
    }
  });
});
