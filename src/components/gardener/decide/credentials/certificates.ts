import { planChain, planRotation, previousChain, storable } from "../../../../credentials/index.ts";
import type { Phase, Recovered, Rotation, TrustStep } from "../../../../credentials/index.ts";
import { addFindings } from "../../../../operation/interface/supplied-checks.ts";
import type { Serving } from "../../objects/material.ts";
import { PROGRAM_NAMES } from "../../names.ts";
import type { Chain, Server, ServerState } from "../../state/index.ts";
import { certificateId, chainTable, recovered, suppliedFor } from "./chain.ts";
import type { DecideContext, Steps } from "../context.ts";

export { writtenBack } from "../../../../credentials/index.ts";

export interface ServerStep {
  state: ServerState;
  /** What the pods serve with, and the exports show. */
  inUse: Chain;
  serving: Serving;
}

export interface CertificateDecision {
  servers: Partial<Record<Server, Steps<ServerStep>>>;
  rotationId: string | undefined;
  rotating: boolean;
  /** The chains before this run, as the baseline of `rotated` where nothing was exported yet. */
  before: Partial<Record<Server, Partial<Chain>>>;
}

function titleOf(phase: Phase, name: string): string {
  if (phase === "widen") return `Trust both CAs of the ${name}`;
  return phase === "switch" ? `Switch the ${name} to its new CA` : `Trust only the new CA of the ${name}`;
}

function serverStep({ phase, trusted }: TrustStep, next: Chain, previous: Chain): ServerStep {
  const inUse = phase === "widen" ? previous : next;
  const state: ServerState = {
    current: storable(next),
    ...((phase === "widen" || phase === "switch") && { previous: storable(previous) }),
    ...(phase === "switch" && { switched: true }),
  };
  return { state, inUse, serving: { crt: inUse.tls.crt, key: inUse.tls.key, trust: trusted } };
}

/** Where the state is lost or outdated, the garden's record knows the last id. */
function rotationOf({ settings, observed }: DecideContext, found: Recovered<Chain>[]): Rotation & { resumed: boolean } {
  const request = settings.imports.certificateRotation;
  const stored = observed.state?.installed?.certificates;
  const fresh = !stored && !observed.deployments.apiserver;
  const recorded = fresh && !observed.record ? request.id : observed.record?.certificateRotationId;
  const outdated = found.some((one) => one.outdated);
  const id = stored && !outdated ? stored.rotationId : (recorded ?? stored?.rotationId);
  const resumed = stored?.rotating === true && !outdated;
  const changingCA = resumed || found.some((one) => one.stored?.previous);
  return { ...planRotation(request, { id, fresh, changingCA, oneAtATime: true }), resumed };
}

/** Undefined after an error in the findings. */
async function decideServer(
  deciding: DecideContext,
  server: Server,
  found: Recovered<Chain>,
  rotation: Rotation,
): Promise<Steps<ServerStep> | undefined> {
  const { table, inUse } = chainTable(deciding, server, found);
  const { chain, report } = await planChain(table, { now: deciding.now, rotation });
  addFindings(deciding.findings, report.findings);
  deciding.keyChanges.push(...report.keyChanges);
  deciding.credentials.push(...report.credentials);
  deciding.pending.push(...report.pending);
  if (!chain?.leaves.tls) return undefined;

  const next = { ca: chain.ca, ...chain.leaves, tls: chain.leaves.tls };
  const [first, ...later] = chain.steps;
  const previous = previousChain(first, inUse ?? next, found.stored?.previous);
  const titled = (step: TrustStep): Steps<ServerStep>[0] => ({
    title: titleOf(step.phase, PROGRAM_NAMES[server]),
    ...serverStep(step, next, previous),
  });
  return [titled(first), ...later.map(titled)];
}

/** The certificates that we made or adopted, which mean "the current one" when they are fed back. */
function idsOfOurs(deciding: DecideContext, server: Server, { current, previous }: ServerState): string[] {
  const theirs = Object.values(suppliedFor(deciding, server).given).map(({ crt }) => certificateId(crt));
  return [current, previous]
    .flatMap((chain) => [chain?.ca, chain?.tls, chain?.manager])
    .flatMap((one) => (one && (one.origin !== "supplied" || one.replaces) ? certificateId(one.crt) : []))
    .filter((id) => !theirs.includes(id));
}

/** For each server, the steps from what it serves now to what it should: trust both, switch, trust only the new one. */
export async function decideCertificates(deciding: DecideContext): Promise<CertificateDecision> {
  const names: Server[] = deciding.observed.admissionEnabled ? ["apiserver", "admission-controller"] : ["apiserver"];
  const found = new Map(names.map((server) => [server, recovered(deciding, server)]));
  const rotation = rotationOf(deciding, [...found.values()]);
  deciding.pending.push(...rotation.pending);

  const servers: CertificateDecision["servers"] = {};
  for (const [server, chains] of found) {
    const steps = await decideServer(deciding, server, chains, rotation);
    if (!steps) continue;
    servers[server] = steps;
    for (const id of idsOfOurs(deciding, server, steps[0].state)) deciding.known.add(id);
  }
  return {
    servers,
    rotationId: rotation.id,
    rotating: rotation.requested || rotation.resumed,
    before: Object.fromEntries([...found].map(([server, { current }]) => [server, current])),
  };
}
