import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateX25519Identity, identityToRecipient } from "age-encryption";
import { agentScript, REQUEST_VARIABLE, SECRET_FILES } from "../../../src/backup-agent/index.ts";
import { newFolder, startProcess, tools } from "./processes.ts";

export const RULES = { owner: "ours", storeUnmarked: false, retentionSeconds: 7 * 86_400, keptFiles: [] };

/** A new age key, as the `secrets` of a task that seals or opens. */
export async function newKey() {
  const identities = await generateX25519Identity();
  return { identities, recipients: await identityToRecipient(identities) };
}

/** A folder of secret files. `secrets` has the keys of `SECRET_FILES`. */
export function secretsFolder(secrets) {
  const folder = newFolder();
  for (const [file, text] of Object.entries(secrets)) writeFileSync(join(folder, SECRET_FILES[file]), text);
  return folder;
}

/** Starts the bundled agent. `report()` waits for its end, and gives its last line. */
export function startAgent(task, store, request = {}, { secrets = {}, env = {} } = {}) {
  const script = join(process.env.BED_DIR, `agent-${process.pid}.mjs`);
  if (!existsSync(script)) writeFileSync(script, agentScript());
  const folders = { tools, scratch: newFolder(), secrets: secretsFolder(secrets) };
  const text = JSON.stringify({ task, store: store.path, folders, ...request });
  const agent = startProcess(process.execPath, [script], { ...store.env, ...env, [REQUEST_VARIABLE]: text });
  return Object.assign(agent, {
    folders,
    async report() {
      const code = await agent.exited;
      if (agent.stdout === "") throw new Error(`The agent has exited with ${code} and no report:\n${agent.log}`);
      const report = JSON.parse(agent.stdout.trim().split("\n").at(-1));
      if (code !== ("result" in report ? 0 : 1)) throw new Error(`The exit code ${code} does not fit ${agent.stdout}`);
      return report;
    },
  });
}

/** Runs a task that must succeed, and gives its result. */
export async function succeed(...args) {
  const agent = startAgent(...args);
  const { result, failure } = await agent.report();
  if (failure) throw new Error(`The task has failed (${failure.code}): ${failure.message}\n${agent.log}`);
  return result;
}

/** Runs a task that must fail, and gives its `{ code, message }`. */
export async function fail(...args) {
  const { result, failure } = await startAgent(...args).report();
  if (result) throw new Error(`The task has succeeded: ${JSON.stringify(result)}`);
  return failure;
}
