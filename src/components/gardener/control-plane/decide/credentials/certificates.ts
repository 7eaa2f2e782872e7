import {
  ownCertificateIds,
  planChain,
  planChainRotation,
  reportOf,
  serverSteps,
  type Report,
  type ServerStep,
  type Steps,
} from "../../../../../credentials/index.ts";
import { addFindings } from "../../../../../operation/index.ts";
import { PROGRAMS } from "../../programs/index.ts";
import type { Chain, Server } from "../../state.ts";
import type { DecideContext } from "../context.ts";
import { chainTable, recovered, suppliedFor } from "./chain.ts";

export interface CertificateDecision {
  /** A server is missing after an error in the findings. */
  servers: Partial<Record<Server, Steps<ServerStep<Chain>>>>;
  rotationId: string | undefined;
  rotating: boolean;
  /** The chains before this run. If nothing was exported yet, the export `rotated` compares with these. */
  before: Partial<Record<Server, Partial<Chain>>>;
  /** The context's `known`, plus what this run makes or adopts. */
  known: ReadonlySet<string>;
  report: Report;
}

/** For each server, the steps from what it serves now to what it should: trust both, switch, trust only the new one. */
export async function decideCertificates(context: DecideContext): Promise<CertificateDecision> {
  const { settings, observed, now, findings } = context;
  const names: Server[] = observed.admissionEnabled ? ["apiserver", "admission-controller"] : ["apiserver"];
  const found = new Map(names.map((server) => [server, recovered(context, server)]));
  const rotation = planChainRotation(settings.imports.certificateRotation, {
    stored: observed.state?.installed?.certificates,
    record: observed.record && { rotationId: observed.record.certificateRotationId },
    running: observed.deployments.apiserver !== undefined,
    chains: [...found.values()],
  });

  const servers: CertificateDecision["servers"] = {};
  let { known } = context;
  let report = reportOf({ pending: rotation.pending });
  for (const [server, chains] of found) {
    // The servers of an adopted installation may share a CA, so each server's plan must know what the plan before it
    // has adopted.
    const soFar = { ...context, known };
    const { table, inUse } = chainTable(soFar, server, chains);
    const { chain, report: planned } = await planChain(table, { now, rotation });
    addFindings(findings, planned.findings);
    report = reportOf(report, planned);
    if (!chain?.leaves.tls) continue;

    const next = { ca: chain.ca, ...chain.leaves, tls: chain.leaves.tls };
    const steps = serverSteps<Chain>(PROGRAMS[server].title, chain.steps, { next, inUse, stored: chains.stored });
    servers[server] = steps;
    known = new Set([...known, ...ownCertificateIds(steps[0].state, Object.values(suppliedFor(soFar, server).given))]);
  }
  const before = Object.fromEntries([...found].map(([server, { current }]) => [server, current]));
  return { servers, rotationId: rotation.id, rotating: rotation.rotating, before, known, report };
}
