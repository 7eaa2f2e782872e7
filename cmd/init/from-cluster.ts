import { dirname, join } from "node:path";
import { loadSchema } from "../../schemas/index.js";
import { Findings, formatFinding } from "../../src/imports/findings.ts";
import type { ClusterAccess } from "../../src/imports/kubeconfig/index.ts";
import { loadInput } from "../../src/imports/load.ts";
import { messageOf } from "../../src/kube/errors.ts";
import type { Component, Starter } from "../../src/operation/model/component.ts";
import { compareRun } from "../../src/operation/commands/inspect.ts";
import type { Description, Difference, OutsideValue } from "../../src/operation/model/description.ts";
import { SILENT } from "../../src/operation/model/reporter.ts";
import { withReaders } from "../../src/operation/session/readers.ts";
import { runOptions, type Context } from "../context.ts";
import { readWithDeadline } from "../input.ts";
import { givenClusters, kubeconfigFiles } from "../kubeconfigs.ts";
import { admissible } from "./admissible.ts";
import { checkAbsent, DEFAULT_IMPORTS, nextStep, shellFlags, shellWord, writeForGit } from "./files.ts";
import type { InitResult } from "./files.ts";
import { checkStarterFlags } from "./trial.ts";
import { maskDifference, withoutCredentials } from "./without-credentials.ts";
import { withoutDefaults } from "./without-defaults.ts";

/** The result of a trial plan with the generated imports. */
interface Trial {
  imports: object;
  omitted: string[];
  differences: Difference[];
  /** Why the plan failed, if it did. */
  problem?: string;
}

function withValues(imports: object, outside: readonly OutsideValue[]): unknown {
  return JSON.parse(JSON.stringify(imports), (_, value: { fromFile?: unknown } | null) => {
    return outside.find(({ file }) => file === value?.fromFile)?.text ?? value;
  });
}

async function trialPlan(
  context: Context,
  component: Component,
  description: Description,
  clusters: Record<string, ClusterAccess>,
): Promise<Trial> {
  const { schema } = await loadSchema(component.name, "imports");
  const load = (imports: object) =>
    loadInput([component], {
      imports: { value: withValues(imports, description.outside) },
      allow: { unknownFields: false, unsupportedVersion: false },
      clusters,
    });
  const safe = withoutCredentials(withoutDefaults(description.imports, schema));
  let trial: Trial = { imports: safe.imports, omitted: safe.omitted.map(formatFinding), differences: [] };
  try {
    const { imports, loaded, omitted } = await admissible(trial.imports, load);
    trial = { ...trial, imports, omitted: [...trial.omitted, ...omitted.map(formatFinding)] };
    // No warnings here. The user's own plan will show them, with line numbers.
    const { changes } = await compareRun(loaded, { ...runOptions(context), reporter: SILENT });
    return { ...trial, differences: description.differences(changes).map(maskDifference) };
  } catch (error) {
    context.signal.throwIfAborted();
    return { ...trial, problem: messageOf(error) };
  }
}

function differenceLine({ object, setting, before, after }: Difference): string {
  const show = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  if (before === undefined) return `${object}: ${setting}: ${show(after)}`;
  return `${object}: ${setting}: ${show(before)} ${after === undefined ? "is removed" : `becomes ${show(after)}`}`;
}

function listed(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
}

/**
 * Writes imports that describe a running installation. It only reads the clusters, and runs a plan to find what the
 * imports cannot carry over.
 */
export async function initFromCluster(
  context: Context,
  component: Component,
  starter: Starter,
  describe: NonNullable<Starter["describe"]>,
): Promise<InitResult> {
  const { flags } = context;
  const { version, imports = DEFAULT_IMPORTS } = flags;
  const findings = new Findings();
  if (version !== undefined) await checkStarterFlags(flags, component, starter, findings);
  if (!flags.kubeconfig) findings.error(["--kubeconfig"], "give the kubeconfig file of the cluster that runs Gardener");
  checkAbsent("--imports", imports, findings);
  findings.throwIfErrors();

  const clusters = await readWithDeadline(context, kubeconfigFiles(flags), () => givenClusters(flags));
  const description = await withReaders(component, clusters, runOptions(context), (all) => describe(all, version));
  const { omitted, differences, problem, ...trial } = await trialPlan(context, component, description, clusters);
  const { schema, line } = await writeForGit(imports, trial.imports);

  const { advice, outside } = description;
  const kubectl = `kubectl ${shellFlags({ kubeconfig: flags.kubeconfig, context: flags.context })}`;
  const secrets = outside.map((value) => {
    const file = join(dirname(imports), value.file);
    return { file, command: `${kubectl} ${value.kubectl} > ${shellWord(file)}` };
  });
  const folders = [...new Set(secrets.map(({ file }) => `mkdir -p -m 700 ${shellWord(dirname(file))}`))];
  const lost = differences.filter(({ before }) => before !== undefined);
  const added = differences.filter(({ before }) => before === undefined);
  const needsAttention = problem !== undefined || lost.length + omitted.length > 0;
  const lines = [
    line,
    ...(needsAttention ? [] : ["Every flag and setting is carried over."]),
    ...listed("Cannot be carried over:", lost.map(differenceLine)),
    ...listed("Left out of the imports:", omitted),
    ...listed("Not set now, but Groundwork will set:", added.map(differenceLine)),
    ...listed("Not compared with the clusters, because the plan failed:", problem?.split("\n") ?? []),
    ...listed("The imports read these files, which may hold credentials. Create them, and keep them out of git:", [
      ...folders,
      ...secrets.map(({ command }) => command),
    ]),
    ...listed("Note:", advice),
    "",
    nextStep(imports, flags),
  ];
  return {
    lines,
    fields: { imports, schema, lost, omitted, added, problem, secrets, advice },
    needsAttention,
    secretFiles: secrets.map(({ file }) => file),
  };
}
