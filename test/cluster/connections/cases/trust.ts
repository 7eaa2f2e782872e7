import { createCa } from "../../../bed/certificates.ts";
import { runtime } from "../../../bed/index.ts";
import { trusting } from "../scene.ts";

const DAMAGED = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

/** A front that only the machine's roots can vouch for. Gives its CA. */
async function publicFront(scene) {
  const issuer = await createCa("company");
  await scene.front({ issuer });
  scene.set(trusting());
  return issuer.crt;
}

export const trust = {
  "an intermediate CA alone": {
    async given(scene) {
      const issuer = await createCa("intermediate", { issuer: await createCa("root") });
      await scene.front({ issuer });
      scene.set(trusting(issuer.crt));
    },
  },
  "a sibling of the server's intermediate CA": {
    async given(scene) {
      const root = await createCa("root");
      await scene.front({ issuer: await createCa("one", { issuer: root }) });
      scene.set(trusting((await createCa("other", { issuer: root })).crt));
    },
    fails: "Check the kubeconfig's certificates",
  },
  "the server's own certificate as the CA": {
    given: async (scene) => scene.set(trusting(await scene.front())),
  },
  "a bundle with text, a damaged certificate, an expired namesake and CRLF": {
    async given(scene) {
      const expired = await createCa("company", { notAfter: new Date(Date.now() - 3_600_000) });
      const issuer = await createCa("company");
      await scene.front({ issuer });
      scene.set(trusting("# ours\n", DAMAGED, expired.crt, issuer.crt.replaceAll("\n", "\r\n")));
    },
  },
  SSL_CERT_FILE: {
    given: async (scene) => (scene.env.SSL_CERT_FILE = scene.file("roots.pem", await publicFront(scene))),
  },
  "SSL_CERT_DIR, with several folders and any file name": {
    async given(scene) {
      scene.file("roots/company.txt", await publicFront(scene));
      scene.env.SSL_CERT_DIR = `${scene.folder}/absent:${scene.folder}/roots`;
    },
  },
  "SSL_CERT_FILE beside a CA in the kubeconfig, which is then the only one": {
    async given(scene) {
      scene.env.SSL_CERT_FILE = scene.file("roots.pem", await publicFront(scene));
      scene.set(trusting(runtime.ca.crt));
    },
    fails: "Check the kubeconfig's certificates",
  },
  NODE_EXTRA_CA_CERTS: {
    given: async (scene) => (scene.env.NODE_EXTRA_CA_CERTS = scene.file("roots.pem", await publicFront(scene))),
    kubectlDiffers: "it is no Node program",
  },
  "a CA that nobody trusts": { given: publicFront, fails: "Check the kubeconfig's certificates" },
  "a certificate for another name": {
    given: (scene) => scene.front({ hosts: ["other.invalid"], http1: true }),
    fails: "does not match certificate's altnames",
  },
  "tls-server-name, over HTTP/1.1": {
    async given(scene) {
      await scene.front({ hosts: ["inner.invalid"], http1: true });
      scene.set({ "tls-server-name": "inner.invalid" });
    },
  },
  "an IP address as tls-server-name, over HTTP/1.1": {
    async given(scene) {
      await scene.front({ hosts: ["10.0.0.1"], http1: true });
      scene.set({ "tls-server-name": "10.0.0.1" });
    },
  },
  "a name that ends in a dot": {
    async given(scene) {
      await scene.front({ hosts: ["inner.invalid"] });
      scene.set({ "tls-server-name": "inner.invalid." });
    },
  },
};
