// What a backup or a wrong clock does to an installation's certificates.
import { DAY_MS, issueAuthority, issueLeaf, parseCertificate } from "../../src/pki/index.ts";
import { runtime } from "../bed/index.ts";

const AHEAD_MS = 8 * 3_600_000;
const USAGES = { "1.3.6.1.5.5.7.3.1": "serverAuth", "1.3.6.1.5.5.7.3.2": "clientAuth" };

/** Backs a Secret up, and gives a function that puts it back. */
export async function backUp(key) {
  const data = await runtime.secretData(key);
  return () => runtime.putSecret(key, data);
}

export async function editState(key, edit) {
  const data = await runtime.secretData(key);
  const state = JSON.parse(data["state.json"]);
  edit(state);
  await runtime.putSecret(key, { ...data, "state.json": JSON.stringify(state) });
}

/** A CA from a machine whose clock runs eight hours ahead. */
export function earlyAuthority() {
  return issueAuthority({ commonName: "early", validityMs: 3650 * DAY_MS }, new Date(Date.now() + AHEAD_MS));
}

/** A successor to this leaf from that machine. */
export function earlyLeaf(crt, ca) {
  const { commonName, organizations, dnsNames, ipAddresses, extendedUsages } = parseCertificate(crt);
  const usages = extendedUsages.map((id) => USAGES[id]);
  const spec = { commonName, organizations, dnsNames, ipAddresses, usages, validityMs: 180 * DAY_MS };
  return issueLeaf(spec, ca, new Date(Date.now() + AHEAD_MS));
}

export const isValidNow = (crt) => parseCertificate(crt).notBefore <= new Date();
