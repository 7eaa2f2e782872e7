import { expect } from "chai";
import { runtime } from "../../../bed/index.ts";
import { administrator, base64, FAR, presenting, trusting } from "../scene.ts";

const anyone = () => true;
const redirect = (status, to) => (request, response) =>
  response.writeHead(status, { location: to + request.url }).end();

/** A second front, which only sends each request on to the first. */
async function redirecting(scene, status, destination) {
  await scene.front(destination);
  await scene.front({ answer: redirect(status, scene.cluster.server) });
}

function compression(given, expected) {
  return {
    async given(scene) {
      scene.encodings = new Set();
      await scene.front({ host: FAR, answer: ({ headers }) => void scene.encodings.add(headers["accept-encoding"]) });
      scene.set(given);
    },
    check: ({ encodings }) => expect([...encodings]).to.deep.equal([expected]),
  };
}

export const servers = {
  "an IPv6 address": { given: (scene) => scene.front({ host: "::1" }) },
  "an IPv6 address, over HTTP/1.1": { given: (scene) => scene.front({ host: "::1", http1: true }) },
  "a path with a closing slash and a query": {
    async given(scene) {
      await scene.front({ prefix: "/k8s/clusters/c-1" });
      scene.cluster.server += "/?from=console";
    },
  },
  "no scheme, and nothing that needs TLS": {
    async given(scene) {
      await scene.front({ plain: true, admits: anyone });
      scene.set({ ...trusting(), server: scene.cluster.server.replace("http://", "") });
      scene.user = {};
    },
  },
  "no scheme, with a CA and a token": {
    given: (scene) => scene.set({ server: runtime.server.replace("https://", "") }),
    kubectlDiffers: "it speaks plain HTTP to the TLS port",
  },
  "a plain server, and a user who is not listed": {
    async given(scene) {
      await scene.front({ plain: true, admits: anyone });
      scene.user = undefined;
    },
  },
  "a plain server is told whom to impersonate, and gets no credentials": {
    async given(scene) {
      await scene.front({ plain: true, admits: anyone });
      scene.plugin();
      Object.assign(scene.user, { as: "jane", "as-groups": ["system:masters"] });
    },
    check: ({ calls }) => expect(calls).to.be.empty,
  },
  "a user and password in the server's address": {
    async given(scene) {
      await scene.front({ admits: ({ authorization }) => authorization === `Basic ${base64("me:s3cr3t@")}` });
      scene.cluster.server = scene.cluster.server.replace("//", "//me:s3cr3t%40@");
      // With no credentials at all, kubectl would ask for a name.
      scene.user = presenting(await administrator());
    },
  },
  DISABLE_HTTP2: {
    async given(scene) {
      await scene.front();
      scene.env.DISABLE_HTTP2 = "true";
    },
  },
  "a front with TLS 1.2 at most, and large headers": {
    given: (scene) =>
      scene.front({
        tls: { maxVersion: "TLSv1.2" },
        http1: true,
        headers: { "set-cookie": `a=${"b".repeat(20_000)}` },
      }),
  },
  "a wrong token, at a front that compresses the refusal": {
    given: (scene) => scene.front({ gzip: true, admits: () => false }),
    fails: ": Unauthorized (HTTP 401)",
  },
  "compression is offered to a distant server": compression({}, "gzip"),
  "disable-compression": compression({ "disable-compression": true }, undefined),
  "a redirect to another port and path": { given: (scene) => redirecting(scene, 307, { prefix: "/moved" }) },
  "a redirect to another host": {
    given: (scene) => redirecting(scene, 307, { host: FAR }),
    fails: `redirects to https://${FAR}`,
    kubectlDiffers: "it takes its token to any host",
    check: ({ seen }, client) => expect(seen.some(({ host }) => host === FAR)).to.equal(client === "kubectl"),
  },
  "a redirect to plain HTTP": {
    given: (scene) => redirecting(scene, 308, { plain: true }),
    fails: "which is not https",
    kubectlDiffers: "it sends its token in the clear",
  },
  "a redirect that turns a write into a read": {
    given: (scene) => redirecting(scene, 302),
    command: ["reconcile"],
    fails: "turn the write into a read",
  },
  "a redirect to itself": { given: (scene) => scene.front({ answer: redirect(307, "") }), fails: "after 10 redirects" },
};
