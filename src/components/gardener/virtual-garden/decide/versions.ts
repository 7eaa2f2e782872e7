import compare from "semver/functions/compare.js";
import minorOf from "semver/functions/minor.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import { releaseOf } from "../../../../imports/index.ts";
import { deploymentReadiness, type Live } from "../../../../kube/index.ts";
import { Refusal } from "../../../../operation/index.ts";
import { VERSION_ANNOTATION } from "../../names.ts";
import { isHealthy } from "../etcd/view.ts";
import { at } from "../names.ts";
import type { LiveEtcd, LiveKubernetes } from "../observe/index.ts";
import type { Versions } from "../state.ts";
import type { GardenContext } from "./context.ts";

const PROGRAMS = {
  etcd: { name: "etcd", field: at("etcd", "version"), first: "v3.6.14", supported: ">=3.4.0 <3.8.0" },
  kubernetes: {
    name: "Kubernetes",
    field: at("kubeAPIServer", "version"),
    first: "v1.34.3",
    supported: ">=1.32.0 <2.0.0",
  },
};

/** By minor of etcd, the release that must have run before it. */
const ETCD_STEPPING_STONES: Record<number, string> = { 6: "v3.5.32", 7: "v3.6.11" };

export interface VersionDecision extends Versions {
  /** This run starts, or goes on with, the step to the next minor version. */
  crossing: "begins" | "continues" | undefined;
}

interface Found {
  /** By the imports or the descriptor. */
  wanted: string | undefined;
  workload: Live<object> | undefined;
  /** What all pods run now, if that can be seen. */
  running: string | undefined;
}

/** Why the version that `ran` cannot be followed by `version`. */
export function stepFault(
  program: keyof typeof PROGRAMS,
  ran: string,
  version: string,
  allowDowngrade: boolean,
): string | undefined {
  const from = minorOf(ran);
  const to = minorOf(version);
  const runs = `${PROGRAMS[program].name} runs ${ran}`;
  if (compare(version, ran) < 0 && !(allowDowngrade && from === to)) {
    return `${runs}, and cannot be downgraded to ${version}${from === to ? " unless you pass --allow-downgrade" : ""}.`;
  }
  if (to > from + 1)
    return `${runs}, and cannot skip a minor version on the way to ${version}. Deploy ${ran.split(".")[0]}.${from + 1} first.`;
  const stone = program === "etcd" && to > from ? ETCD_STEPPING_STONES[to] : undefined;
  return stone && compare(ran, stone) < 0
    ? `${runs}, and needs ${stone} or newer before ${version}. Deploy that first.`
    : undefined;
}

function askedOf(workload: Live<object> | undefined): string | undefined {
  const text = workload?.metadata.annotations?.[VERSION_ANNOTATION];
  return text && valid(text) ? text : undefined;
}

function decideVersion(
  program: keyof typeof PROGRAMS,
  context: GardenContext,
  { wanted, workload, running }: Found,
): VersionDecision {
  const { name, field, first, supported } = PROGRAMS[program];
  const stored = context.stored?.[program] ?? context.restored?.[program];
  const asked = askedOf(workload);
  const version = wanted ?? asked ?? stored?.version ?? first;
  if (!satisfies(version, supported))
    context.findings.error(field, `is ${version}, and Groundwork deploys ${name} ${supported}`);
  context.findings.throwIfErrors();

  const ran = running ?? stored?.ran;
  const fault = ran && stepFault(program, ran, version, context.allowDowngrade || asked === version);
  if (fault) throw new Refusal(fault);
  const crosses = ran !== undefined && minorOf(version) > minorOf(ran);
  return { version, ran, crossing: crosses ? (asked === version ? "continues" : "begins") : undefined };
}

export function decideEtcdVersion(context: GardenContext, { statefulSet, view }: LiveEtcd): VersionDecision {
  const members = view.members.filter(({ listed }) => listed);
  const versions = members.flatMap(({ answer }) => (answer && valid(answer.version) ? releaseOf(answer.version) : []));
  const running = members.every((one) => isHealthy(view, one)) ? versions.sort(compare)[0] : undefined;
  const decision = decideVersion("etcd", context, {
    wanted: context.settings.etcd?.version,
    workload: statefulSet,
    running,
  });
  if (minorOf(decision.version) === 4)
    context.findings.warn(PROGRAMS.etcd.field, `is ${decision.version}, a line that gets no more fixes`);
  return decision;
}

export function decideKubernetesVersion(
  context: GardenContext,
  { apiServer, controllerManager }: LiveKubernetes,
): VersionDecision {
  const rolledOut = [apiServer, controllerManager].map((live) =>
    live && deploymentReadiness(live).state === "ready" ? askedOf(live) : undefined,
  );
  const found = { wanted: context.settings.kubernetes?.version, workload: apiServer, running: rolledOut[0] };
  const decision = decideVersion("kubernetes", context, found);
  const [, manager] = rolledOut;
  // It may lag by one minor version.
  const fault =
    manager &&
    minorOf(decision.version) > minorOf(manager) + 1 &&
    stepFault("kubernetes", manager, decision.version, true);
  if (fault) throw new Refusal(fault);
  return decision;
}
