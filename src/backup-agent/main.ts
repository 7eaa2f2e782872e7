// The backup agent's entry point. It does the task that a variable asks for, and prints its report.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { log, type Agent } from "./agent.ts";
import { backup } from "./backup/index.ts";
import { mark } from "./backup/marks.ts";
import { Failure, messageOf } from "./failure.ts";
import { REQUEST_VARIABLE, type AgentReport, type AgentRequest, type AgentTasks, type TaskName } from "./protocol.ts";
import { list } from "./read.ts";
import { prepare, verify } from "./restore/index.ts";
import { ship } from "./ship/index.ts";
import { folderStore } from "./store/folder.ts";
import { remoteStore } from "./store/remote.ts";
import { inspect, swap } from "./volume/tasks.ts";

function perform(agent: Agent, request: AgentRequest): Promise<AgentTasks[TaskName]["result"]> {
  switch (request.task) {
    case "list":
      return list(agent, request);
    case "verify":
      return verify(agent, request);
    case "prepare":
      return prepare(agent, request);
    case "inspect":
      return inspect(request);
    case "swap":
      return swap(request);
    case "mark":
      return mark(agent, request);
    case "backup":
      return backup(agent, request);
    case "ship":
      return ship(agent, request);
    default:
      throw new Error(`The backup agent has no task ${(request as AgentRequest).task}.`);
  }
}

let reportFile: string | undefined;

async function run(): Promise<AgentReport> {
  const text = process.env[REQUEST_VARIABLE];
  if (!text) throw new Error(`The backup agent needs the variable ${REQUEST_VARIABLE}.`);
  const request = JSON.parse(text) as AgentRequest;
  reportFile = request.reportFile;
  // A container's first process ignores a signal that it does not handle. The exit code lets a Job try again.
  if (request.task !== "ship") process.on("SIGTERM", () => process.exit(143));
  const folders = { ...request.folders, scratch: join(request.folders.scratch, "agent") };
  // A container that has restarted finds its former files.
  await rm(folders.scratch, { recursive: true, force: true });
  await mkdir(folders.scratch, { mode: 0o700 });
  const store = isAbsolute(request.store) ? folderStore(request.store) : remoteStore(request.store, { folders });
  try {
    return { result: await perform({ store, folders }, request) };
  } finally {
    await store.close?.();
    await rm(folders.scratch, { recursive: true, force: true });
  }
}

// Otherwise V8 lets the garbage of many large values grow to hundreds of megabytes.
setFlagsFromString("--optimize-for-size");

const report = await run().catch((error: unknown): AgentReport => {
  log(error instanceof Error && !(error instanceof Failure) ? String(error.stack) : messageOf(error));
  return { failure: { code: error instanceof Failure ? error.code : "other", message: messageOf(error) } };
});
if (reportFile) await writeFile(reportFile, JSON.stringify(report)).catch((error: unknown) => log(messageOf(error)));
process.stdout.write(`${JSON.stringify(report)}\n`, () => process.exit("result" in report ? 0 : 1));
