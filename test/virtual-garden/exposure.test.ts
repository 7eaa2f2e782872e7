import { expect } from "chai";
import { connect } from "node:tls";
import { once } from "node:events";
import { createCa, issue } from "../bed/certificates.ts";
import { Client, passes, runtime } from "../bed/index.ts";
import { nodeAddress } from "../node/bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import {
  API_SERVER,
  contentsOf,
  describeGarden,
  gardenOf,
  landscape,
  listSeeds,
} from "../node/virtual-garden/landscape.ts";

const SERVICE = `garden/${API_SERVER}`;
const withServer = (kubeAPIServer) => ({ virtualGarden: { kubeAPIServer } });
const balanced = withServer({ service: { type: "LoadBalancer" } });
/** The node has no load balancer, so this stands in for its controller. */
const assign = (ingress) => runtime.status("Service", SERVICE, { loadBalancer: { ingress: [ingress] } });

async function servedNames(ca) {
  const { clusterIP: host } = (await runtime.get("Service", SERVICE)).spec;
  const socket = connect({ host, port: 443, ca, servername: API_SERVER });
  await once(socket, "secureConnect");
  const { subjectaltname } = socket.getPeerCertificate();
  socket.destroy();
  return subjectaltname;
}

describeGarden("the ways to expose a garden", () => {
  it("waits for a load balancer's address, and serves and exports it", async () => {
    const run = landscape.start(reconcile, balanced);
    await inTime(() => assign({ ip: "192.0.2.10" }));
    const { code, stderr, exports } = await run.done;
    expect(code, stderr).to.equal(0);
    expect(exports.virtualGardenEndpoint).to.equal("192.0.2.10");
    const { ca, server } = contentsOf(exports.kubeconfigYaml);
    expect(server).to.equal("https://192.0.2.10");
    expect(await servedNames(ca)).to.include("IP Address:192.0.2.10");
  });

  it("follows a new address", async () => {
    await assign({ hostname: "balancer.example.test" });
    const { exports } = await landscape.succeed(reconcile, balanced);
    expect(contentsOf(exports.kubeconfigYaml).server).to.equal("https://balancer.example.test");
    await inTime(async () => listSeeds(await gardenOf(exports)));
  });

  it("serves the user's certificate for the SNI name, and ours for the others", async () => {
    const ca = await createCa("sni");
    const { crt, key } = await issue(ca, { name: "garden", hosts: ["garden.example.test"] });
    await runtime.create({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "sni", namespace: "garden" },
      stringData: { "tls.crt": crt, "tls.key": key, "ca.crt": ca.crt },
    });
    const sni = { hostname: "garden.example.test", secretName: "sni", dnsClass: "garden", ttl: 60 };
    const { exports } = await landscape.succeed(
      reconcile,
      withServer({ service: { type: "LoadBalancer" }, dnsAccessDomain: "example.test", sni }),
    );
    expect(contentsOf(exports.kubeconfigYaml).server).to.equal("https://garden.example.test");
    await inTime(async () => listSeeds(await gardenOf(exports, { ca: ca.crt })));
    const garden = await gardenOf(exports, { servername: "api.example.test", ca: exports.virtualGardenApiserverCaPem });
    await inTime(
      passes(async () => {
        const { data } = await garden.request(
          "GET",
          "/api/v1/namespaces/gardener-system-public/configmaps/kube-root-ca.crt",
        );
        expect(data["ca.crt"]).to.include(ca.crt.trim());
      }),
    );
    expect((await runtime.get("Service", SERVICE)).metadata.annotations).to.include({
      "dns.gardener.cloud/dnsnames": "garden.example.test",
    });
  });

  it("exports a node's address with the allotted port, and keeps that port", async () => {
    const imports = withServer({ service: { type: "NodePort", address: nodeAddress } });
    const refused = await landscape.attempt(reconcile, imports);
    expect(refused.stderr).to.include("would lose its load balancer");
    const [code] = /loss-\w+/.exec(refused.stderr);
    const { exports } = await landscape.succeed([...reconcile, `--confirm=${code}`], imports);
    const [{ nodePort }] = (await runtime.get("Service", SERVICE)).spec.ports;
    const contents = contentsOf(exports.kubeconfigYaml);
    expect(contents.server).to.equal(`https://${nodeAddress}:${nodePort}`);
    await inTime(() => listSeeds(new Client(contents)));
    await landscape.succeed("plan", imports);
  });
});
