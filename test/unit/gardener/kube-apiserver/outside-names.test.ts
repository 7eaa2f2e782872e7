import { expect } from "chai";
import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import { awaitsLoadBalancer } from "../../../../src/components/gardener/kube-apiserver/index.ts";
import * as names from "../../../../src/components/gardener/kube-apiserver/objects/outside-names.ts";
import { read } from "../inputs.ts";

const { dnsRequest, exposureOf, publishedAddress } = names;
const balanced = { service: { type: "LoadBalancer" } };
const dnsAccessDomain = "example.com";
const sniAt = (hostname, more) => ({ sni: { hostname, secretName: "sni", ...more } });
const balancerAt = (...ingress) => ({ spec: { type: "LoadBalancer" }, status: { loadBalancer: { ingress } } });
const BALANCER = balancerAt({ ip: "192.0.2.1" });
const readServer = (kubeAPIServer) => read({ virtualGarden: { kubeAPIServer } });
const settingsOf = async (kubeAPIServer) => (await readServer(kubeAPIServer)).settings.kubeApiServer;

describe("the garden's address for gardenlets", () => {
  const nodePort = { spec: { type: "NodePort", ports: [{ nodePort: 31000 }] } };
  for (const [title, given, live, server, isAssigned] of [
    ["its own name", { ...balanced, dnsAccessDomain }, BALANCER, "https://api.example.com", false],
    [
      "its own name beside an SNI name",
      { ...balanced, dnsAccessDomain, ...sniAt("garden.example.com") },
      BALANCER,
      "https://api.example.com",
      false,
    ],
    [
      "its second name if the SNI certificate takes the first",
      { ...balanced, dnsAccessDomain, ...sniAt("api.example.com") },
      BALANCER,
      "https://gardener.example.com",
      false,
    ],
    [
      "the load balancer if it has only an SNI name",
      { ...balanced, ...sniAt("garden.example.com") },
      BALANCER,
      "https://192.0.2.1",
      true,
    ],
    ["a load balancer with IPv6", balanced, balancerAt({ ip: "2001:db8::1" }), "https://[2001:db8::1]", true],
    ["the user's ingress", { service: { address: "in.example.com:6443" } }, {}, "https://in.example.com:6443", false],
    [
      "its own name at an ingress that has the SNI name",
      { service: { address: "in.example.com:6443" }, dnsAccessDomain, ...sniAt("in.example.com") },
      {},
      "https://api.example.com:6443",
      false,
    ],
    [
      "none if that is its only name",
      { service: { address: "in.example.com" }, ...sniAt("in.example.com") },
      {},
      "",
      false,
    ],
    [
      "a node's port",
      { service: { type: "NodePort", address: "192.0.2.7" } },
      nodePort,
      "https://192.0.2.7:31000",
      true,
    ],
  ]) {
    it(`is ${title}`, async () => {
      const settings = await settingsOf(given);
      expect(publishedAddress(settings, live).server).to.equal(server);
      expect(exposureOf(settings)).to.include({ isAssigned, server: (!isAssigned && server) || undefined });
    });
  }

  it("does not exist for a ClusterIP Service, or on loopback", async () => {
    for (const given of [{}, { dnsAccessDomain }, { service: { type: "NodePort", address: "127.0.0.1:31443" } }])
      expect(exposureOf(await settingsOf(given))).to.equal(undefined);
  });

  it("exists in the production example", async () => {
    const { service, dnsAccessDomain } = load(readFileSync("examples/landscape/production.yaml", "utf8")).virtualGarden
      .kubeAPIServer;
    expect(exposureOf(await settingsOf({ service, dnsAccessDomain })).server).to.equal(
      "https://api.garden.example.com",
    );
  });
});

describe("a name of the garden that nothing leads to", () => {
  for (const [given, ...fields] of [
    [{ dnsAccessDomain }, "dnsAccessDomain"],
    [{ dnsAccessDomain, ...sniAt("garden.example.com") }, "dnsAccessDomain", "sni"],
    [{ dnsAccessDomain, ...balanced }],
    [{ dnsAccessDomain, service: { address: "api.example.com" } }],
  ]) {
    it(`gives ${fields.length} warnings for ${JSON.stringify(given)}`, async () => {
      const found = (await readServer(given)).warnings.filter((text) => text.includes("the type ClusterIP"));
      expect(found.map((text) => text.split(":")[0])).to.deep.equal(
        fields.map((field) => `virtualGarden.kubeAPIServer.${field}`),
      );
    });
  }
});

describe("the DNS records of a garden", () => {
  for (const [given, live, records] of [
    [{ dnsAccessDomain }, BALANCER, "api.example.com A 192.0.2.1"],
    [{ dnsAccessDomain }, balancerAt({ hostname: "lb.example.net" }), "api.example.com CNAME lb.example.net"],
    [{ dnsAccessDomain }, balancerAt({ ip: "2001:db8::1" }), "api.example.com AAAA 2001:db8::1"],
    [
      { dnsAccessDomain, ...sniAt("my.example.com") },
      BALANCER,
      "api.example.com A 192.0.2.1; my.example.com A 192.0.2.1",
    ],
    [{ dnsAccessDomain, ...sniAt("my.example.com", { dnsClass: "garden" }) }, BALANCER, "api.example.com A 192.0.2.1"],
  ]) {
    it(`are named once: ${records}`, async () => {
      const settings = await settingsOf({ ...balanced, ...given });
      expect(dnsRequest(settings, live, undefined)).to.include(`: ${records}. `);
      expect(dnsRequest(settings, live, publishedAddress(settings, live))).to.equal(undefined);
    });
  }

  it("are named again for a new load balancer, and never without a name", async () => {
    const settings = await settingsOf({ ...balanced, dnsAccessDomain });
    const published = publishedAddress(settings, BALANCER);
    expect(dnsRequest(settings, balancerAt({ ip: "192.0.2.2" }), published)).to.include("A 192.0.2.2");
    expect(dnsRequest(await settingsOf(balanced), BALANCER, undefined)).to.equal(undefined);
  });
});

describe("a run for a garden whose load balancer has no address", () => {
  const named = { ...balanced, dnsAccessDomain };
  for (const [title, given, apiServer, needsRepair, waits] of [
    ["waits for it in a first install", named, undefined, true, true],
    ["waits for it in a healthy garden", named, {}, false, true],
    ["first repairs a broken garden that has a name", named, {}, true, false],
    ["waits for it if the garden has no other name", balanced, {}, true, true],
  ]) {
    it(title, async () =>
      expect(awaitsLoadBalancer(await settingsOf(given), { service: balancerAt(), apiServer }, needsRepair)).to.equal(
        waits,
      ),
    );
  }
});
