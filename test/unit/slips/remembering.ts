// Every run reads the same few files, keys and certificates. The real functions do that once, and their answers are kept.
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { agentScript } from "../../../src/backup-agent/index.ts";
import { replace } from "./stand-ins/replace.ts";

const MOST_KEPT = 1_000;

/** `keyOf` gets `this` and the arguments. */
export function remembering(compute, keyOf = (_, text) => text) {
  const answers = new Map();
  return function (...args) {
    const key = keyOf(this, ...args);
    if (answers.size === MOST_KEPT) answers.clear();
    if (!answers.has(key)) answers.set(key, compute.apply(this, args));
    return answers.get(key);
  };
}

const ids = new WeakMap();
let count = 0;

function idOf(object) {
  if (!ids.has(object)) ids.set(object, ++count);
  return ids.get(object);
}

export function rememberCrypto() {
  const remember = (object, name, keyOf) => replace(object, name, remembering(object[name], keyOf));
  const publicKeys = Object.getPrototypeOf(crypto.generateKeyPairSync("ed25519").publicKey);
  remember(crypto, "createPublicKey", (_, key) => (typeof key === "string" ? key : idOf(key)));
  remember(publicKeys, "export", (key, options) => `${idOf(key)} ${JSON.stringify(options)}`);
  remember(crypto.X509Certificate.prototype, "verify", (certificate, key) => `${idOf(certificate)} ${idOf(key)}`);
  syncBuiltinESMExports();
}

/** The agent's script never runs here. Secrets get an empty one, since it would take a third of the test's time. */
export function dropAgentScript() {
  const script = agentScript();
  const { from } = Buffer;
  replace(Buffer, "from", (value, ...more) => from(value === script ? "" : value, ...more));
}
