// The tasks `verify` and `prepare`. Both restore into a scratch etcd and read every object there.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { log, type Agent } from "../agent.ts";
import { Failure } from "../failure.ts";
import type { AgentRequest, Examined } from "../protocol.ts";
import { examineStore, type Examination } from "./from-store.ts";
import { examineSurvivor } from "./from-survivor.ts";
import { checkVolumeRoom, removePartialFolders, writeMemberFolder } from "./member-folder.ts";

export function verify(agent: Agent, request: AgentRequest<"verify">): Promise<Examined> {
  return examineStore(agent, { ...request, dataFolder: join(agent.folders.scratch, "data") });
}

async function examineBest(
  agent: Agent,
  request: AgentRequest<"prepare">,
  examination: Examination,
): Promise<Examined> {
  const { target, survivor, store } = request;
  if (survivor === undefined || target.kind !== "latest") return examineStore(agent, examination);
  const outcome = await examineSurvivor(agent, { ...examination, survivor, hasStore: store !== "" });
  if (!("unused" in outcome)) return outcome;

  const warning = `The store is used in place of the surviving member. ${outcome.unused}`;
  log(warning);
  await rm(examination.dataFolder, { recursive: true, force: true });
  const examined = await examineStore(agent, examination).catch((cause: unknown) => {
    throw cause instanceof Failure ? new Failure(cause.code, `${warning} ${cause.message}`, { cause }) : cause;
  });
  return { ...examined, warnings: [warning, ...examined.warnings] };
}

export async function prepare(agent: Agent, request: AgentRequest<"prepare">): Promise<Examined> {
  const { into, member } = request;
  const dataFolder = join(agent.folders.scratch, "data");
  await removePartialFolders(into);
  const onSize = (bytes: number) => checkVolumeRoom(into, bytes);
  const examined = await examineBest(agent, request, { ...request, dataFolder, onSize });
  await writeMemberFolder(agent, dataFolder, into, member);
  return examined;
}
