// Trials for the fields whose effect depends on the clusters. They have the shape of those in trials.ts, and may also
// give `prepare`, the imports of earlier runs on the same landscape.
import { secret } from "../../../../src/manifests/objects.ts";
import { merged } from "../../../bed/merged.ts";
import { kubeconfig } from "../../imports/sample.ts";
import { encodeKey, newKey } from "../../pki/fixtures.ts";
import { inline, issueAll, newCa } from "../certificate-forms.ts";
import { apiServer, virtual } from "../inputs.ts";
import { nest } from "./trials.ts";

const secretOf = (letter) => Buffer.alloc(32, letter).toString("base64");
const keys = [{ name: "base", secret: secretOf("a") }];
const encryption = (provider) =>
  apiServer({ encryption: { resources: [{ resources: ["*.*"], providers: [provider] }] } });

const PLACES = {
  gardenerAPIServer: "apiServer",
  gardenerAdmissionController: "admission",
  gardenerControllerManager: "controllerManager",
};

export async function liveTrials() {
  // Two sets with the same keys, so that a certificate can change by itself.
  const leaf = { key: newKey() };
  const one = await issueAll({ leaf });
  const two = await issueAll({ leaf, ca: await newCa({ key: one.ca.key }) });
  const sameKey = (key) => [key, encodeKey(key, "sec1")];

  const sets = { "one/one": one, "one/two": two, "two/one": two };
  const secrets = Object.entries(sets).flatMap(([key, { ca, leaves }]) => {
    const [namespace, prefix] = key.split("/");
    const make = (name, values) => secret({ namespace, name: `${prefix}-${name}` }, values);
    const pairs = Object.entries(leaves).map(([place, { crt, key }]) =>
      make(place.toLowerCase(), { "ca.crt": ca.crt, "tls.crt": crt, "tls.key": key }),
    );
    return [make("ca", { "ca.crt": ca.crt, "ca.key": ca.key }), ...pairs];
  });
  const referring = (block, name) => ({
    context: (path) =>
      nest(path.slice(0, path.indexOf(block) + 1), { secretRef: { namespace: "one", name: `one-${name}` } }),
  });
  const names = (name) => ({ values: [`one-${name}`, `two-${name}`] });
  const ofBlock = (block, rest) => new RegExp(`^${block}\\.componentConfiguration\\.${rest}`);
  const withCa = (block) => ({
    [block === "gardenerControllerManager" ? "gardenerAPIServer" : block]: { componentConfiguration: { ca: one.ca } },
  });
  const noInline = { credentials: null, stringCredentials: null };
  const domain = {
    domain: "base.test",
    provider: "test",
    ...noInline,
    secretRef: { namespace: "one", name: "one-ca" },
  };
  const issuer = apiServer({ workloadIdentity: { issuer: "https://base.test" } });
  const rotating = { certificateRotation: { id: "base" }, rbac: { seedAuthorizer: { enabled: true } } };
  const { etcd } = inline(one).gardenerAPIServer.componentConfiguration;

  const base = merged(
    { identity: "base", globalMonitoring: { username: "base", password: "base" } },
    apiServer({ workloadIdentity: { signingKey: newKey() } }),
  );
  const restored = (letter) => ({
    gardenerIdentity: "base",
    gardenerAPIServerEncryptionConfiguration: JSON.stringify(
      encryption({ aescbc: { keys: [{ name: "base", secret: secretOf(letter) }] } }).gardenerAPIServer
        .componentConfiguration.encryption,
    ),
  });
  // prettier-ignore
  const trials = [
    [/^(identity|clusterDomain|globalMonitoring|openVPN)/, {}],
    [/^gardenerAdmissionController\.enabled/, {}],
    [/\.(ca|tls)\.(validity|keyAlgorithm)$/, {}],
    [/^restoreFrom/, { values: ["b", "c"].map(restored) }],
    [/^virtualGarden\.internalServer/, { context: virtual, values: ["https://one.test", "https://two.test"] }],
    [/^virtualGarden\.credentials\.type/, { context: virtual, values: ["tokenSecret", "tokenRequest"] }],
    [/^virtualGarden\.credentials\.\w+\.kubeconfig/, { context: virtual, values: ["one", "two"].map((token) => JSON.stringify(kubeconfig({ token }))) }],
    [/^internalDomain\.secretRef/, { context: { internalDomain: domain } }],
    [/^defaultDomains.*secretRef/, { context: { defaultDomains: [domain] } }],
    [/Domains?(\[0\])?\.secretRef\.name$/, names("ca")],
    [/^(certificateRotation\.rotate|\w+Rotation\.id)/, { prepare: [{ certificateRotation: { id: "one" }, encryptionKeyRotation: { id: "one" } }] }],
    [/readRetiredKeys/, { context: { encryptionKeyRotation: { id: "two" } }, prepare: [{ encryptionKeyRotation: { id: "one" } }, {}, {}], values: ({ after }) => [null, [after.state.encryption.retired[0].name]] }],
    [/^certificateRotation\.trustedCA/, { context: rotating, prepare: [{ certificateRotation: { id: null } }, {}], values: ({ plan }) => [null, /[0-9a-f]{64}/.exec(plan.stages.at(-1).pending)[0]] }],
    [/\.ca\.managed/, { context: (path) => merged(referring("ca", "ca").context(path), { certificateRotation: { id: "two" } }), prepare: [{ certificateRotation: { id: "one" } }] }],
    [/etcd\.(caBundle|client)/, { context: apiServer({ etcd }) }],
    [/etcd\.caBundle/, { values: [one.ca.crt, two.ca.crt] }],
    [/etcd\.clientCert/, { values: [one.leaves.etcd.crt, two.leaves.etcd.crt] }],
    [/etcd\.clientKey/, { values: sameKey(leaf.key) }],
    [/etcd\.secretRef/, referring("etcd", "etcd")],
    [/etcd\.secretRef\.name$/, names("etcd")],
    [/\.ca\.(crt|key)$/, { context: ([block]) => withCa(block) }],
    [/\.ca\.crt/, { values: [one.ca.crt, two.ca.crt] }],
    [/\.ca\.key$/, { values: sameKey(one.ca.key) }],
    [/\.ca\.secretRef/, referring("ca", "ca")],
    [/\.ca\.secretRef\.name$/, names("ca")],
    [/\.tls\.(crt|key|secretRef\..*)$/, { context: ([block]) => withCa(block) }],
    [/\.tls\.key$/, { values: sameKey(leaf.key) }],
    ...Object.entries(PLACES).flatMap(([block, place]) => [
      [ofBlock(block, "tls\\.(crt|key)$"), { context: { [block]: { componentConfiguration: { tls: one.leaves[place] } } } }],
      [ofBlock(block, "tls\\.crt"), { values: [one.leaves[place].crt, two.leaves[place].crt] }],
      [ofBlock(block, "tls\\.secretRef"), referring("tls", place.toLowerCase())],
      [ofBlock(block, "tls\\.secretRef\\.name$"), names(place.toLowerCase())],
    ]),
    [/\.encryption\./, { context: encryption({ aescbc: { keys } }) }],
    ...["aesgcm", "secretbox"].map((type) => [new RegExp(`\\.${type}\\.`), { context: encryption({ [type]: { keys } }) }]),
    [/\.encryption\.resources\[0\]\.resources/, { values: [["*.*"], ["*.core.gardener.cloud"]] }],
    [/keys\[0\]\.secret/, { values: [secretOf("b"), secretOf("c")] }],
    [/providers\[0\]\.identity/, { context: encryption({ identity: {} }) }],
    [/encryptedResources/, { values: [[], ["shoots.core.gardener.cloud"]] }],
    [/workloadIdentity/, { context: issuer }],
    [/workloadIdentity\.issuer/, { values: ["https://one.test", "https://two.test"] }],
    [/workloadIdentity\.minExpiration/, { values: ["2h", "3h"] }],
    [/workloadIdentity\.signingKey/, { values: [newKey(), newKey()] }],
  ];
  return { base, secrets, trials };
}
