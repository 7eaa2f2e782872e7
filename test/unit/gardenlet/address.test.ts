import { expect } from "chai";
import { once } from "node:events";
import { createServer } from "node:tls";
import { load } from "js-yaml";
import { configurationText } from "../../../src/components/gardenlet/objects/workload.ts";
import { chooseAddresses, withAddresses } from "../../../src/components/gardenlet/observe/address.ts";
import { handshakeFailure } from "../../../src/kube/index.ts";
import { createCa, issue } from "../../bed/certificates.ts";
import { merged } from "../../bed/merged.ts";
import { base, configured, entry, read, targetAt } from "../landscape/input.ts";

const OWN = "https://api.example.com";
const SNI = "https://garden.example.com";
const OTHER = "https://private.example.net";
const sni = { hostname: "garden.example.com", secretName: "sni" };
const exposed = { service: { type: "LoadBalancer" }, dnsAccessDomain: "example.com", sni };
const remote = { seedCluster: targetAt("remote") };
const withClusterAddress = (gardenClusterAddress) => configured({ gardenClientConnection: { gardenClusterAddress } });
const readSeed = (seed, kubeAPIServer = exposed) =>
  read(merged(base, { virtualGarden: { kubeAPIServer }, seeds: [entry(seed)] }));

/** Gives the gardenlet's own address, its `gardenClusterAddress`, and what is pending. */
async function addressesOf({ seed, garden, running, answers = false }) {
  const given = (await readSeed(seed, garden)).parts["seed/first"];
  const { exposure } = given;
  const tryServer = async () => (answers ? undefined : "no such host");
  const chosen = await chooseAddresses(given, {
    exposure,
    wanted: exposure.server,
    hosts: exposure.hosts,
    running,
    tryServer,
  });
  const settings = withAddresses(given, chosen);
  const { gardenClientConnection } = load(configurationText(settings, { kubeconfig: "a", bootstrap: "b" }));
  return [settings.server, gardenClientConnection.gardenClusterAddress, chosen.pending];
}

describe("the addresses of a landscape's gardenlet", () => {
  const restricted = merged(exposed, { service: { loadBalancerSourceRanges: ["192.0.2.0/24"] } });
  const onlySni = { service: { address: sni.hostname }, sni };
  for (const [title, given, server, clusterAddress, pending] of [
    ["a new remote one gets the garden's own name", { seed: remote }, OWN, OWN],
    [
      "a remote one leaves the SNI name once the own name answers",
      { seed: remote, running: { server: SNI }, answers: true },
      OWN,
      OWN,
    ],
    [
      "a remote one stays at the SNI name until then",
      { seed: remote, running: { server: SNI } },
      SNI,
      undefined,
      /stays at .*no such host.*DNS record/,
    ],
    [
      "a remote one leaves a name that the garden no longer has",
      { seed: remote, running: { server: OTHER } },
      OWN,
      OWN,
    ],
    ["a remote one at the own name is not asked to prove it", { seed: remote, running: { server: OWN } }, OWN, OWN],
    ["a remote one passes its gardenServer on", { seed: { ...remote, gardenServer: OTHER } }, OTHER, OTHER],
    [
      "a remote one keeps the SNI name if there is no other",
      { seed: remote, garden: onlySni, running: { server: SNI } },
      SNI,
      undefined,
      /dnsAccessDomain/,
    ],
    ["a new one in the runtime cluster passes the outside name on", {}, undefined, OWN],
    ["a running one does so once that name answers", { running: {}, answers: true }, undefined, OWN],
    [
      "a running one leaves its extensions at the Service until then",
      { running: {} },
      undefined,
      undefined,
      /no such host/,
    ],
    ["a running one keeps the outside name that it has", { running: { clusterAddress: OWN } }, undefined, OWN],
    [
      "a load balancer that may shut the cluster's pods out is not passed on",
      { garden: restricted },
      undefined,
      undefined,
      /loadBalancerSourceRanges/,
    ],
    ["the user's gardenClusterAddress wins", { seed: withClusterAddress(OTHER) }, OTHER, OTHER],
  ]) {
    it(title, async () => {
      const found = await addressesOf(given);
      expect(found.slice(0, 2)).to.deep.equal([server, clusterAddress]);
      expect(found[2] ?? "").to.match(pending ?? /^$/);
    });
  }

  it("a new remote one is refused if the garden has only the SNI name", async () => {
    const error = await addressesOf({ seed: remote, garden: onlySni }).catch((thrown) => thrown);
    expect(error.message).to.include("Set virtualGarden.kubeAPIServer.dnsAccessDomain");
  });

  it("the SNI name in the imports gives a warning", async () => {
    for (const seed of [{ gardenServer: SNI }, withClusterAddress(sni.hostname)])
      expect((await readSeed(seed)).warnings.join()).to.include("is the garden's sni.hostname");
  });
});

describe("the trial of a garden's address", () => {
  it("passes only for a server with a certificate of the garden's CA", async () => {
    const [ca, other] = await Promise.all([createCa("garden"), createCa("other")]);
    const { crt: cert, key } = await issue(ca, { name: "server", hosts: ["127.0.0.1"] });
    const server = createServer({ cert, key }, (socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `https://127.0.0.1:${server.address().port}`;
    const failures = [await handshakeFailure(url, ca.crt), await handshakeFailure(url, other.crt)];
    await once(server.close(), "close");
    expect(failures[0]).to.equal(undefined);
    expect(failures[1]).to.match(/certificate/);
    expect(await handshakeFailure(url, ca.crt)).to.include("ECONNREFUSED");
  });
});
