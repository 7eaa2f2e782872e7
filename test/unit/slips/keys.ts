// The keys in texts and Secrets, as the test itself reads them. The age keys are real, and so are the sealed exports.
import { armor, Decrypter, generateX25519Identity, identityToRecipient } from "age-encryption";
import { secretText } from "../../../src/kube/secret-data.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";

const IDENTITY = /AGE-SECRET-KEY-1\w+/g;
const KEY = /secret[\\"]*: ?[\\"]*([\w+/]{43}=)|(AGE-SECRET-KEY-1\w+)/g;

/** By name, the `identity` and the `recipient` of each person. Alice and Bob are the operators. */
export const PEOPLE = {};
const recipients = new Map();
const opened = new Map();

export async function makePeople() {
  for (const name of ["alice", "bob", "stranger"]) {
    const identity = await generateX25519Identity();
    await learn(identity);
    PEOPLE[name] = { identity, recipient: recipients.get(identity) };
  }
}

export const isSealedText = (text = "") => text.includes("BEGIN AGE ENCRYPTED FILE");

/** age works only asynchronously. So this opens sealed exports, and derives public keys, for the functions below. */
export async function learn(text) {
  if (isSealedText(text) && !opened.has(text)) {
    const decrypter = new Decrypter();
    for (const name of ["alice", "bob"]) decrypter.addIdentity(PEOPLE[name].identity);
    opened.set(text, await decrypter.decrypt(armor.decode(parseYaml(text).sealedKeys), "text"));
  }
  for (const identity of (opened.get(text) ?? text).match(IDENTITY) ?? []) {
    if (!recipients.has(identity)) recipients.set(identity, await identityToRecipient(identity));
  }
}

/** The encryption keys and the private age keys in a text, however deep in YAML and JSON they lie. */
export function keysIn(text = "") {
  const plain = isSealedText(text) ? opened.get(text) : text;
  return [...plain.matchAll(KEY)].map(([, secret, identity]) => secret ?? identity);
}

const keysBySecret = new WeakMap();
export function keysInSecret(secret) {
  if (!keysBySecret.has(secret)) {
    const files = Object.keys(secret.data ?? {}).filter((key) => !/\.(mjs|crt|key)$/.test(key));
    const texts = files.map((key) => secretText(secret, key)).filter((text) => !isSealedText(text));
    keysBySecret.set(secret, texts.flatMap(keysIn));
  }
  return keysBySecret.get(secret);
}

/** Whether one of these keys opens a file of the stand-in agent. */
export function opens(keys, { sealedTo }) {
  return sealedTo === undefined || keys.some((key) => sealedTo.includes(recipients.get(key)));
}

/** Whether these keys open the file, and read all of its records. */
export function reads(keys, content) {
  return opens(keys, content) && content.records.every(({ key }) => keys.includes(key));
}
