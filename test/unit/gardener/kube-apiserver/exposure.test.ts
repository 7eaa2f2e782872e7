import { expect } from "chai";
import { balancerLosses } from "../../../../src/components/gardener/kube-apiserver/objects/exposure.ts";

describe("a change of the garden's Service", () => {
  const balancer = (...ingress) => ({ spec: { type: "LoadBalancer" }, status: { loadBalancer: { ingress } } });
  const lossesFor = (type, live) => balancerLosses({ given: { service: { type } } }, live).map(({ text }) => text);

  it("needs a confirmation if it gives up a load balancer's address", () =>
    expect(lossesFor("ClusterIP", balancer({ ip: "192.0.2.1" })).join()).to.include("192.0.2.1"));

  it("needs none while the load balancer stays, or has no address", () => {
    expect(lossesFor("LoadBalancer", balancer({ ip: "192.0.2.1" }))).to.deep.equal([]);
    expect(lossesFor("ClusterIP", balancer())).to.deep.equal([]);
  });
});
