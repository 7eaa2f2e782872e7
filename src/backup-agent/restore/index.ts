// The tasks `verify` and `prepare`. Both restore into a scratch etcd and read every object there.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { log, type Agent } from "../agent.ts";
import { Failure } from "../failure.ts";
import type { AgentRequest, Examined } from "../protocol.ts";
import { examineStore, type Workplace } from "./from-store.ts";
import { examineSurvivor } from "./from-survivor.ts";
import { checkVolumeRoom, removePartialFolders, writeMemberFolder } from "./member-folder.ts";

export function verify(agent: Agent, { target }: AgentRequest<"verify">): Promise<Examined> {
  return examineStore(agent, target, { dataFolder: join(agent.folders.scratch, "data") });
}

async function examineBest(agent: Agent, request: AgentRequest<"prepare">, workplace: Workplace): Promise<Examined> {
  const { target, survivor, store } = request;
  if (survivor === undefined || target.kind !== "latest") return examineStore(agent, target, workplace);
  const outcome = await examineSurvivor(agent, { survivor, hasStore: store !== "" }, workplace);
  if (!("unused" in outcome)) return outcome;

  const warning = `The store is used in place of the surviving member. ${outcome.unused}`;
  log(warning);
  await rm(workplace.dataFolder, { recursive: true, force: true });
  const examined = await examineStore(agent, target, workplace).catch((cause: unknown) => {
    throw cause instanceof Failure ? new Failure(cause.code, `${warning} ${cause.message}`, { cause }) : cause;
  });
  return { ...examined, warnings: [warning, ...examined.warnings] };
}

export async function prepare(agent: Agent, request: AgentRequest<"prepare">): Promise<Examined> {
  const { into, member } = request;
  const dataFolder = join(agent.folders.scratch, "data");
  await removePartialFolders(into);
  const examined = await examineBest(agent, request, { dataFolder, onSize: (bytes) => checkVolumeRoom(into, bytes) });
  await writeMemberFolder(agent, dataFolder, into, member);
  return examined;
}
