// What an operator can see of an installation's keys, and the fixtures that these tests share.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { expect } from "chai";
import { load } from "js-yaml";
import { store } from "../../bed/gardener/index.ts";
import { apiServices, webhookConfigurations } from "../../bed/gardener/installation.ts";
import { recordWrites, runtime } from "../../bed/index.ts";

export const PAIRS = [
  "gardenerAPIServerCA",
  "gardenerAPIServerTLSServing",
  "gardenerControllerManagerTLSServing",
  "gardenerAdmissionControllerCA",
  "gardenerAdmissionControllerTLSServing",
];

export const rotatedIn = (exports) => PAIRS.filter((name) => exports[name].rotated);
export const differingIn = (before, after) => PAIRS.filter((name) => before[name].crt !== after[name].crt);
export const api = (componentConfiguration) => ({ gardenerAPIServer: { componentConfiguration } });
export const serialsOf = (pem) =>
  pem
    .match(/-----BEGIN[^]+?END CERTIFICATE-----/g)
    .map((one) => new X509Certificate(one.replace(/^ +/gm, "")).serialNumber);
const decoded = (base64) => Buffer.from(base64, "base64").toString();

export function expectPair({ crt, key }, ca) {
  const certificate = new X509Certificate(crt);
  expect(certificate.checkPrivateKey(createPrivateKey(key)), "the key fits").to.equal(true);
  if (ca) expect(certificate.verify(new X509Certificate(ca.crt).publicKey), "its CA signed it").to.equal(true);
}

/** Every exported pair fits, and both clusters hold exactly these certificates and this encryption configuration. */
export async function expectClustersMatch({ cluster }, exports) {
  const [apiCA, apiTls, managerTls, admissionCA, admissionTls] = PAIRS.map((name) => exports[name]);
  for (const ca of [apiCA, admissionCA]) if (ca.key) expectPair(ca);
  expectPair(apiTls, apiCA);
  expectPair(admissionTls, admissionCA);
  if (managerTls.crt) expectPair(managerTls, apiCA);

  expect(await runtime.secretData("garden/gardener-apiserver-cert")).to.include({
    "gardener-apiserver.crt": apiTls.crt,
    "gardener-apiserver.key": apiTls.key,
  });
  expect(await runtime.secretData("garden/gardener-admission-controller-cert")).to.deep.equal({
    "tls.crt": admissionTls.crt,
    "tls.key": admissionTls.key,
  });
  expect(await liveEncryption()).to.equal(exports.gardenerAPIServerEncryptionConfiguration);
  for (const { spec } of await apiServices(cluster))
    expect(decoded(spec.caBundle)).to.equal(exports.gardenerAPIServerCABundle);
  for (const { clientConfig } of (await webhookConfigurations(cluster)).flatMap(({ webhooks }) => webhooks)) {
    expect(decoded(clientConfig.caBundle)).to.equal(exports.gardenerAdmissionControllerCABundle);
  }
}

export async function liveEncryption() {
  return (await runtime.secretData("garden/gardener-apiserver-encryption-config"))["encryption-config.yaml"];
}

/** A resource's keys in order, with `"identity"` for that provider. */
export function keysIn(configuration, resource = "shootstates") {
  const text = configuration.gardenerAPIServerEncryptionConfiguration ?? configuration;
  const entry = load(text).resources.find(({ resources }) => resources.includes(`${resource}.core.gardener.cloud`));
  return entry?.providers.flatMap(({ aescbc }) => aescbc?.keys ?? "identity") ?? ["identity"];
}

export function shootStates(count) {
  return Array.from({ length: count }, (_, index) => ({
    apiVersion: "core.gardener.cloud/v1beta1",
    kind: "ShootState",
    metadata: { namespace: `garden-project-${index % 7}`, name: `shoot-${index}` },
  }));
}

/** The names of the keys that the stored objects are under. */
export async function keyNamesOf(resource = "shootstates") {
  return [...new Set((await store.entries(resource)).map(({ key }) => key?.name ?? "identity"))];
}

export async function expectReadable({ cluster }, count) {
  const { items } = await cluster.request("GET", "/apis/core.gardener.cloud/v1beta1/shootstates");
  expect(items).to.have.length(count);
}

/** The run must end with this code and message, and write nothing at all. Gives its log. */
export async function expectRefusal(run, pattern, expectedCode = 1) {
  const writes = await recordWrites();
  const { code, stderr, exports } = await run();
  expect(stderr).to.match(pattern);
  expect(code, stderr).to.equal(expectedCode);
  expect(await writes()).to.deep.equal([]);
  expect(exports).to.equal(undefined);
  return stderr;
}
