// The forms in which users supply certificates, for each of the four places that take them.
import { asVersion1, authority, certificate, DAY, encodeKey, newKey, now, rsaKey } from "../pki/fixtures.ts";

const API = "gardenerAPIServer.componentConfiguration";
const hosts = (role) => ["garden", "garden.svc"].map((suffix) => `gardener-${role}.${suffix}`);

/** The controller manager's certificate comes from the API server's CA, and etcd's CA has no key. */
export const places = {
  apiServer: { ca: `${API}.ca`, leaf: `${API}.tls`, dns: hosts("apiserver") },
  controllerManager: { leaf: "gardenerControllerManager.componentConfiguration.tls", dns: hosts("controller-manager") },
  admission: {
    ca: "gardenerAdmissionController.componentConfiguration.ca",
    leaf: "gardenerAdmissionController.componentConfiguration.tls",
    dns: hosts("admission-controller"),
  },
  etcd: { ca: `${API}.etcd`, leaf: `${API}.etcd`, usages: ["clientAuth"] },
};

/** A validity in days from the real date, since the built program reads the real clock. */
export function valid(from = -1, to = 100) {
  const today = (Date.now() - now) / DAY;
  return { from: today + from, to: today + to };
}

export const newCa = (options) => authority("Test CA", { ...valid(-400, 4000), ...options });

/** A CA, and a leaf for each place. `edit` changes each leaf once it is made. */
export async function issueAll({ ca, leaf = {}, edit = (pair) => pair } = {}) {
  ca ??= await newCa();
  const leaves = {};
  for (const [name, { dns, usages = ["serverAuth"] }] of Object.entries(places)) {
    leaves[name] = edit(await certificate(name, { issuer: ca, dns, usages, ...valid(), ...leaf }));
  }
  return { ca, leaves };
}

const keysAs = (type, options) => (pair) => ({ ...pair, key: encodeKey(pair.key, type, options) });
const texts = (change) => (pair) => ({ crt: change(pair.crt), key: change(pair.key) });
const everywhere = async (edit, options) => {
  const { ca, leaves } = await issueAll({ ...options, edit });
  return { ca: edit(ca), leaves };
};
const rsa = async () => ({ ca: await newCa({ key: rsaKey }), leaf: { key: newRsaKey() } });
let secondRsaKey;
const newRsaKey = () => (secondRsaKey ??= newKey("rsa", { modulusLength: 2048 }));

export const accepted = {
  "ECDSA in PKCS#8": () => issueAll(),
  "ECDSA in SEC1": () => everywhere(keysAs("sec1")),
  "RSA in PKCS#8": async () => issueAll(await rsa()),
  "RSA in PKCS#1": async () => everywhere(keysAs("pkcs1"), await rsa()),
  Ed25519: async () =>
    issueAll({ ca: await newCa({ key: newKey("ed25519", {}) }), leaf: { key: newKey("ed25519", {}) } }),
  "a root of version 1": async () => issueAll({ ca: asVersion1(await newCa()) }),
  "a chain to a root": async () => {
    const root = await newCa();
    const issuer = await authority("Intermediate", { issuer: root, ...valid(-300, 3000) });
    return issueAll({ ca: root, leaf: { issuer }, edit: (pair) => ({ ...pair, crt: pair.crt + issuer.crt }) });
  },
  "a bundle of CAs": async () => {
    const { ca, leaves } = await issueAll();
    return { ca: { ...ca, crt: (await authority("Other CA", valid())).crt + ca.crt }, leaves };
  },
  "pasted PEM": () =>
    everywhere(texts((text) => `subject=CN = test\r\n${text.replace(/^/gm, "  ").replaceAll("\n", "\r\n")}`)),
};

const encrypted = keysAs("pkcs8", { cipher: "aes-256-cbc", passphrase: "passphrase" });
const leafFault = (says, key, options) => ({ part: "leaf", says, key, make: async () => issueAll(await options()) });
const caFault = (says, key, change) => ({
  part: "ca",
  says,
  key,
  make: async () => {
    const { ca, leaves } = await issueAll();
    return { ca: await change(ca), leaves };
  },
});

/** `key` is the Secret's key that the message names. `spares` is a place where the form is no fault. */
export const refused = {
  "a leaf without its key": leafFault("is (required|missing)", "tls.key", () => ({ edit: ({ crt }) => ({ crt }) })),
  "bad PEM": leafFault("not valid PEM", "tls.crt", () => ({
    edit: (pair) => ({ ...pair, crt: pair.crt.slice(0, 200) }),
  })),
  "an encrypted key": leafFault("is encrypted", "tls.key", () => ({ edit: encrypted })),
  "a foreign key": leafFault("does not belong", "tls.key", () => ({ edit: (pair) => ({ ...pair, key: newKey() }) })),
  "a leaf of another CA": {
    ...leafFault("not signed by its CA", "tls.crt", async () => ({ leaf: { issuer: await newCa() } })),
    spares: "etcd",
  },
  "the wrong usage": leafFault("lacks the extended key usage", "tls.crt", () => ({
    leaf: { usages: ["codeSigning"] },
  })),
  "a missing Service name": {
    ...leafFault("names lack gardener-", "tls.crt", () => ({ leaf: { dns: ["other.test"] } })),
    spares: "etcd",
  },
  "an expired leaf": leafFault("expired on", "tls.crt", () => ({ leaf: valid(-100, -1) })),
  "a leaf that is not yet valid": leafFault("not valid before", "tls.crt", () => ({ leaf: valid(1, 100) })),
  "a CA that is none": {
    ...caFault("is not a CA", "ca.crt", ({ key }) => certificate("Test CA", { key, ...valid() })),
    spares: "etcd",
  },
  "an expired CA": caFault("expired on", "ca.crt", ({ key }) => newCa({ key, ...valid(-100, -1) })),
  "a CA with a foreign key": {
    ...caFault("does not belong", "ca.key", (ca) => ({ ...ca, key: newKey() })),
    spares: "etcd",
  },
};

/** The places at which a refused form must be reported, with the path that each message starts with. */
export function blamed({ part, spares }) {
  return Object.entries(places).flatMap(([name, place]) =>
    place[part] && name !== spares ? [[name, place[part]]] : [],
  );
}

function importsWith({ ca, tls, etcd }) {
  return {
    gardenerAPIServer: { componentConfiguration: { ca: ca("apiServer"), tls: tls("apiServer"), etcd } },
    gardenerControllerManager: { componentConfiguration: { tls: tls("controllerManager") } },
    gardenerAdmissionController: { componentConfiguration: { ca: ca("admission"), tls: tls("admission") } },
  };
}

export function inline({ ca, leaves }) {
  const etcd = { caBundle: ca.crt, clientCert: leaves.etcd.crt, clientKey: leaves.etcd.key ?? null };
  return importsWith({ ca: () => ca, tls: (place) => leaves[place], etcd });
}

export const secretName = (place, part) => (place === "etcd" ? place : `${place.toLowerCase()}-${part}`);

/** The imports, and the data of the Secrets that they name in the namespace `pki`. */
export function referenced({ ca, leaves }) {
  const secrets = {};
  const refer = (place, part, data) => {
    secrets[secretName(place, part)] = data;
    return { secretRef: { namespace: "pki", name: secretName(place, part) } };
  };
  const pair = (place) => ({ "tls.crt": leaves[place].crt, "tls.key": leaves[place].key });
  const imports = importsWith({
    ca: (place) => refer(place, "ca", { "ca.crt": ca.crt, "ca.key": ca.key }),
    tls: (place) => refer(place, "leaf", pair(place)),
    etcd: {
      caBundle: null,
      clientCert: null,
      clientKey: null,
      ...refer("etcd", "", { "ca.crt": ca.crt, ...pair("etcd") }),
    },
  });
  return { imports, secrets };
}
