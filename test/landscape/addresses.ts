// The garden's outside names, as the real gardenlet gets them. These tests need an installed landscape.
import { expect } from "chai";
import { load } from "js-yaml";
import { createCa, issue } from "../bed/certificates.ts";
import { runtime } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { API_SERVER, contentsOf, podIds } from "../node/virtual-garden/landscape.ts";
import { example } from "./example.ts";

/** Pods can resolve this name, and no name of a domain. */
const SNI_HOST = `${API_SERVER}.garden.svc.cluster.local`;
const sni = { hostname: SNI_HOST, secretName: "sni" };

const storedServer = async () =>
  contentsOf((await runtime.secretData("garden/gardenlet-kubeconfig")).kubeconfig).server;

async function clusterAddress() {
  const { volumes } = (await runtime.get("Deployment", "garden/gardenlet")).spec.template.spec;
  const { name } = volumes.find((volume) => volume.name === "gardenlet-config").configMap;
  const { data } = await runtime.get("ConfigMap", `garden/${name}`);
  return load(data["config.yaml"]).gardenClientConnection.gardenClusterAddress;
}

/** `changes` are those of the installed example. The tests add theirs to that object. */
export function addressTests(changes) {
  const expose = (kubeAPIServer) => (changes.overlay = merged(changes.overlay, { virtualGarden: { kubeAPIServer } }));
  const reconcile = () => example.succeed("reconcile", changes);

  it("switches to a load balancer in one run, which names the DNS record and leaves the extensions where they are", async () => {
    const ca = await createCa("sni");
    const { crt, key } = await issue(ca, { name: "garden", hosts: [SNI_HOST] });
    await runtime.putSecret("garden/sni", { "tls.crt": crt, "tls.key": key, "ca.crt": ca.crt });
    expose({ service: { type: "LoadBalancer" }, dnsAccessDomain: "example.test", sni });
    const { exports, stdout } = await reconcile();
    expect(exports.virtualGardenEndpoint).to.equal("10.254.0.1");
    expect(exports.pending.join()).to.include("api.example.test A 10.254.0.1");
    expect(stdout).to.include("do not get the garden's address https://api.example.test yet");
    expect([await storedServer(), await clusterAddress()]).to.deep.equal([
      `https://${API_SERVER}.garden.svc`,
      undefined,
    ]);
    await example.succeed(["plan", "--only=control-plane"], changes);
  });

  it("keeps a remote gardenlet at the SNI name while the garden's own name does not answer", async () => {
    // An entry with `seedCluster` counts as remote.
    changes.seed = { seedCluster: runtime.target, gardenServer: `https://${SNI_HOST}` };
    await example.succeed(["reconcile", "--only=seed/first"], changes);
    const pods = await podIds("role=gardenlet");
    delete changes.seed.gardenServer;
    const { exports, stdout } = await reconcile();
    expect(exports.pending).to.deep.equal([]);
    expect(stdout).to.include("because https://api.example.test does not answer");
    expect(await storedServer()).to.equal(`https://${SNI_HOST}`);
    expect(pods).to.include.members(await podIds("role=gardenlet"));
  });

  it("moves that gardenlet to an address under the garden's own CA that answers, and passes it on", async () => {
    const { clusterIP: address } = (await runtime.get("Service", `garden/${API_SERVER}`)).spec;
    expose({ service: { address } });
    expect((await reconcile()).stdout).to.not.include("stays at");
    expect([await storedServer(), await clusterAddress()]).to.deep.equal(Array(2).fill(`https://${address}`));
    await example.succeed("plan", changes);
  });
}
