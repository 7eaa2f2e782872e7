import type { V1Deployment } from "@kubernetes/client-node";
import { setValueAt } from "../../../../imports/index.ts";
import {
  describeRef,
  digestOf,
  formatFieldPath,
  isFields,
  mainContainer,
  type FieldChange,
  type Live,
} from "../../../../kube/index.ts";
import type { Difference, FieldChanges } from "../../../../operation/index.ts";
import { ROLES, workloadName, type Role } from "../../control-plane/index.ts";
import { settingsIn, type RunningChart } from "./chart.ts";
import { PATH_FIELDS } from "./controllers.ts";
import { INSTALLER_KEYS, isOurFolder } from "./deployment.ts";
import { flagsIn } from "./flags.ts";

type Setting = Omit<Difference, "object">;

/** The kinds whose fields the chart's values decide. */
const KINDS = ["Deployment", "ConfigMap", "Service", "VerticalPodAutoscaler"];

/** How Groundwork builds its objects, whatever the imports say. None of it reaches a program as a setting. */
const STRUCTURAL_FIELDS = [
  /^metadata\b/,
  /^spec\.selector\b/,
  /^spec\.template\.spec\.(serviceAccount(Name)?|automountServiceAccountToken)$/,
  /\.(terminationMessagePolicy|terminationMessagePath)$/,
];
/** These fields are no settings either, unless the former installer has set them. */
const HARDENING =
  /\.(securityContext|lifecycle|terminationGracePeriodSeconds)\b|\.readOnly$|\.resources\.gardener\.cloud\/skip"]$/;

/**
 * Kubernetes' defaults, by field name. If the former installer wrote them, a plan lists them as removed, but Kubernetes
 * sets them again.
 */
const KUBERNETES_DEFAULTS: Record<string, unknown[]> = {
  revisionHistoryLimit: [10],
  progressDeadlineSeconds: [600],
  maxSurge: ["25%"],
  maxUnavailable: ["25%"],
  restartPolicy: ["Always"],
  dnsPolicy: ["ClusterFirst"],
  schedulerName: ["default-scheduler"],
  periodSeconds: [10],
  successThreshold: [1],
  failureThreshold: [3],
  terminationGracePeriodSeconds: [30],
  sessionAffinity: ["None"],
  internalTrafficPolicy: ["Cluster"],
  protocol: ["TCP"],
  scheme: ["HTTP"],
  type: ["RollingUpdate", "ClusterIP"],
};

/** The chart's roll-out timing, which no chart value can change. */
const CHART_TIMING: [RegExp, unknown][] = [
  [/\.startupProbe\b|\.minReadySeconds$/, undefined],
  [/\.maxSurge$/, "25%"],
  [/\.readinessProbe\.initialDelaySeconds$/, 10],
];

/** Whether a change of one value outside the flags and files alters what the user has chosen. */
function isSetting({ path, before, after }: FieldChange): boolean {
  if (path[2] === "metadata" && INSTALLER_KEYS.test(String(path[4]))) return false;
  if (CHART_TIMING.some(([field, value]) => before === value && field.test(formatFieldPath(path)))) return false;
  if (before === undefined) return after !== 0 && !HARDENING.test(formatFieldPath(path));
  return after !== undefined || !KUBERNETES_DEFAULTS[String(path.at(-1))]?.includes(before);
}

/** One change for each value within two maps that differs. */
function leaves({ path, before, after }: FieldChange): FieldChange[] {
  const old = before ?? {};
  const fresh = after ?? {};
  if (!isFields(old) || !isFields(fresh)) {
    return digestOf([before]) === digestOf([after]) ? [] : [{ path, before, after }];
  }
  const keys = new Set([...Object.keys(old), ...Object.keys(fresh)]);
  return [...keys].flatMap((key) => leaves({ path: [...path, key], before: old[key], after: fresh[key] }));
}

function named({ path, before, after }: FieldChange): Setting {
  return { setting: formatFieldPath(path), before, after };
}

function asPresence({ path, before, after }: FieldChange): FieldChange {
  return {
    path,
    before: before === undefined ? undefined : "the entry",
    after: after === undefined ? undefined : "an entry",
  };
}

function configChanges(field: FieldChange): Setting[] {
  const before = settingsIn(field.before);
  const after = settingsIn(field.after);
  if (!before || !after) return [named(field)];
  for (const path of [...PATH_FIELDS, ["apiVersion"], ["kind"]]) {
    for (const side of [before, after]) setValueAt(side, path, undefined);
  }
  return leaves({ path: [], before, after }).map(named);
}

function flagChanges(role: Role, live: Live<V1Deployment> | undefined, desired: string[]): Setting[] {
  const old = flagsIn(mainContainer(live) ?? {});
  const fresh = flagsIn({ args: desired });
  const meaning = (value: string | undefined) =>
    // The content of a key or configuration file is carried over, so its path does not matter.
    value !== undefined && isOurFolder(role, value) ? "a file" : value?.split(",").filter(Boolean).sort().join();
  return [...new Set([...old.keys(), ...fresh.keys()])]
    .filter((name) => meaning(old.get(name)) !== meaning(fresh.get(name)))
    .map((name) => ({ setting: `--${name}`, before: old.get(name), after: fresh.get(name) }));
}

/** The user's own mounts that the adoption would remove. */
function lostMounts(role: Role, live: Live<V1Deployment> | undefined, { path, before, after }: FieldChange): Setting[] {
  const gone = after === undefined && isFields(before) ? before.name : undefined;
  const mounts = mainContainer(live)?.volumeMounts ?? [];
  const isUsers = mounts.some(({ name, mountPath }) => name === gone && !isOurFolder(role, mountPath));
  return isUsers ? [named({ path, before })] : [];
}

function settingsOf({ deployments }: RunningChart, { ref, fields }: FieldChanges): Setting[] {
  const role = ROLES.find((candidate) => workloadName(candidate) === ref.name);
  const ofProgram = ref.kind === "Deployment" ? role : undefined;
  const flags = fields.filter(({ path }) => path.includes("args"));
  const rest = fields.flatMap((field): Setting[] => {
    const text = formatFieldPath(field.path);
    if (flags.includes(field) || STRUCTURAL_FIELDS.some((pattern) => pattern.test(text))) return [];
    if (ref.kind === "ConfigMap") return configChanges(field);
    if (ofProgram && /\.(volumes|volumeMounts)\b/.test(text))
      return lostMounts(ofProgram, deployments[ofProgram], field);
    // A list item such as a sidecar is shown as one difference, without its environment variables.
    const isWhole = String(field.path.at(-1)).startsWith("[");
    return isWhole ? [named(asPresence(field))] : leaves(field).filter(isSetting).map(named);
  });
  if (!ofProgram || flags.length === 0) return rest;
  return [...flagChanges(ofProgram, deployments[ofProgram], argsAfter(deployments[ofProgram], flags)), ...rest];
}

/** A list of the same length changes item by item. */
function argsAfter(live: Live<V1Deployment> | undefined, changes: readonly FieldChange[]): string[] {
  const whole = changes.find(({ path }) => path.at(-1) === "args")?.after;
  if (Array.isArray(whole)) return whole.map(String);
  const args = mainContainer(live)?.args ?? [];
  return args.map((word, index) => String(changes.find(({ path }) => path.at(-1) === index)?.after ?? word));
}

/**
 * The settings that an adoption would change. This reads the plan, so it also finds settings that the imports have no
 * field for.
 */
export function differencesIn(chart: RunningChart, changes: readonly FieldChanges[]): Difference[] {
  return changes
    .filter(({ cluster, ref }) => cluster === "runtime" && KINDS.includes(ref.kind))
    .flatMap((change) => {
      const object = describeRef(change.ref);
      const isNewProgram = change.ref.kind === "Deployment" && change.outcome === "created";
      if (isNewProgram) return [{ object, setting: "the program", after: "deployed" }];
      return settingsOf(chart, change).map((setting) => ({ object, ...setting }));
    });
}
