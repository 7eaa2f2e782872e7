import { expect } from "chai";
import { proxyFor } from "../../../src/kube/connection/transport/proxy.ts";
import { Scene } from "./scene.ts";

// The bed's name server knows none of these names, and nothing listens at these addresses of its network.
const NAME = "api.corp.invalid:6443";
const ADDRESS = "10.99.0.9:6443";

describe("NO_PROXY, with kubectl as the control", () => {
  for (const [server, variables, direct] of [
    [NAME, "corp.invalid", true],
    [NAME, "orp.invalid,api.corp,api.*,*corp.invalid", false],
    [NAME, "a.invalid , .CORP.invalid", true],
    [NAME, "*.corp.invalid:6443", true],
    [NAME, ".api.corp.invalid,*.api.corp.invalid", false],
    [NAME, "corp.invalid:443,:6443,https://api.corp.invalid", false],
    [NAME, "a.invalid corp.invalid", false],
    [NAME, "a.invalid,*", true],
    [NAME, { no_proxy: "corp.invalid" }, true],
    [NAME, { NO_PROXY: "a.invalid", no_proxy: "corp.invalid" }, false],
    ["api.corp.invalid", "api.corp.invalid:443", true],
    ["api.xn--bcher-kva.invalid", "bücher.invalid", true],
    [ADDRESS, "10.99.0.9:6443", true],
    [ADDRESS, "10.99.7.7/16", true],
    [ADDRESS, "10.98.0.0/16,10.99.0.0/33,10.99.0.9:443,10.99.*,.0.9,::/0", false],
    ["[fd00::9]:6443", "fd00::/8", true],
    ["[fd00::9]:6443", "fd00:0:0::9", true],
    ["[fd00::9]:6443", "[fd00::9]:6443", true],
    ["[fd00::9]:6443", "[fd00::9]:443,fd00::8,0.0.0.0/0", false],
    ["localhost:1", "", true],
    ["127.0.0.9:1", "", true],
    ["[::1]:1", "", true],
  ]) {
    it(`${server} is reached ${direct ? "directly" : "through the proxy"} with ${JSON.stringify(variables)}`, async () => {
      const scene = new Scene();
      scene.set({ server: `https://${server}` });
      scene.env = typeof variables === "string" ? { NO_PROXY: variables } : { ...variables };
      scene.env.HTTPS_PROXY = await scene.proxy({ status: 403 });
      const { stderr } = await scene.kubectl(["get", "--raw", "/version"]).finally(() => scene.close());
      expect(scene.asked.length === 0, `kubectl: ${stderr}`).to.equal(direct);
      expect(proxyFor(new URL(scene.cluster.server), undefined, scene.env) === undefined).to.equal(direct);
    });
  }
});
