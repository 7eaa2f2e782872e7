import { archiveDigest } from "../../charts/index.ts";
import { isWorkload, knownKind, refKey, refOf, type KubeObject } from "../../kube/index.ts";
import { namespaceObject, serviceAccount } from "../../manifests/index.ts";
import {
  inGarden,
  inRuntime,
  NOT_YET_KNOWN,
  type Check,
  type Desired,
  type Loss,
  type Plan,
  type Wave,
} from "../../operation/index.ts";
import { accountOf, gardenNamespaceOf, POD_LABEL, WAVES } from "./names.ts";
import { accessOf, archiveSecret, networkPolicy, priorityClass } from "./objects/index.ts";
import { withAdditions } from "./objects/pods.ts";
import type { Observed, ObservedAdmission } from "./observe/index.ts";
import type { RenderedChart } from "./observe/rendered.ts";
import type { Settings } from "./settings.ts";
import { NO_LEFTOVERS, type State } from "./state.ts";
import { awaitWebhooksTask } from "./tasks/await-webhooks.ts";
import { unregisterTask } from "./tasks/unregister.ts";
import { decideTokens } from "./tokens.ts";

type WaveName = keyof typeof WAVES;

function waveOf(object: KubeObject): WaveName {
  if (["Namespace", "CustomResourceDefinition", "PriorityClass", "ServiceAccount"].includes(object.kind))
    return "charts";
  if (knownKind(object)?.registers) return "webhooks";
  return isWorkload(object) || object.kind === "PersistentVolumeClaim" ? "pods" : "rights";
}

/** A program registers when it starts, and then only every five minutes. So missing webhooks call for a restart. */
function restartsOf({ name, registration }: ObservedAdmission, { state }: Observed): number {
  return (state?.restarts[name] ?? 0) + (registration && registration.state !== "ready" ? 1 : 0);
}

function objectsOf(admission: ObservedAdmission, settings: Settings, observed: Observed, token?: string): Desired[] {
  const { name, runtime, garden } = admission;
  const access = admission.token && observed.access && accessOf(name, observed.access, token ?? NOT_YET_KNOWN);
  const account = accountOf(name);
  const additions = { extension: name, settings, access, restarts: restartsOf(admission, observed) };
  const ofCharts = [
    ...(garden?.objects ?? []).map((object) => inGarden(object)),
    ...(runtime?.objects ?? []).map((object) => inRuntime(withAdditions(object, additions))),
  ];
  return [
    // A chart's Namespace may hold the objects of others.
    ...ofCharts.map((one): Desired => (one.object.kind === "Namespace" ? { ...one, ownership: "created" } : one)),
    inGarden(namespaceObject(gardenNamespaceOf(name).name, runtime && { [POD_LABEL]: name })),
    ...(settings.virtualGarden ? [inGarden(serviceAccount({ namespace: account.namespace, name: account.name }))] : []),
    ...(access ? [inRuntime(access.secret, { configuration: true })] : []),
  ];
}

function pulledCharts({ admissions }: Observed): RenderedChart[] {
  return admissions
    .flatMap(({ runtime, garden }) => [runtime, garden])
    .flatMap((one) => (one && !one.chart.file ? one : []));
}

function checksOf({ admissions }: Observed): Check[] {
  return admissions.flatMap(({ name, services: [ref], registration: readiness }) =>
    ref && readiness ? { cluster: "runtime", ref, readiness, detail: `the webhooks of ${name} are registered` } : [],
  );
}

/** Ends the run before it removes anything. The contents may yet refuse to drop these Extensions. */
function untilUnregistered(extensions: readonly string[]): Wave<State>[] {
  const pending = `Remove the admission of ${extensions.join(", ")}, once the contents have removed the registration.`;
  const title = "Wait for the contents";
  return extensions.length > 0 ? [{ title, task: { title, run: async () => ({ pending }) } }] : [];
}

/** Half of an admission component checks nothing, or has no rights. */
function halved({ admissions, state }: Observed): Loss[] {
  return admissions
    .filter(({ name, runtime, garden }) => state?.withBothCharts.includes(name) && !(runtime && garden))
    .map(({ name, runtime }) => ({
      text: `The admission of ${name} has lost the chart of its ${runtime ? "virtualCluster" : "runtimeCluster"}, and may stop working.`,
      subject: name,
    }));
}

export async function decide(settings: Settings, observed: Observed, { now }: { now: Date }): Promise<Plan<State>> {
  const { admissions, removal, enabled, state: stored } = observed;
  const { tokens, wave: tokenWave, report } = decideTokens(settings, observed, now);
  const pulled = pulledCharts(observed);
  const shared = [
    ...pulled.map(({ archive }) => inGarden(archiveSecret(archive))),
    ...(admissions.some(({ runtime }) => runtime) ? [priorityClass(), inRuntime(networkPolicy(settings))] : []),
  ];
  const wave = (name: WaveName): Wave<State> => ({
    name,
    title: WAVES[name],
    objects: () => {
      const all = [...shared, ...admissions.flatMap((one) => objectsOf(one, settings, observed, tokens.get(one.name)))];
      // Two references may give the same archive, and a chart may have the account or the namespace itself.
      const distinct = new Map(all.toReversed().map((one) => [`${one.cluster} ${refKey(refOf(one.object))}`, one]));
      return [...distinct.values()].reverse().filter(({ object }) => waveOf(object) === name);
    },
  });
  const registering = admissions.filter(({ services }) => services.length > 0);
  const waves: Wave<State>[] = [
    wave("charts"),
    tokenWave,
    wave("rights"),
    wave("pods"),
    {
      ...wave("webhooks"),
      noWait: { action: "stop", pending: "Register the webhooks: their pods are not ready yet. Run again." },
      task: awaitWebhooksTask(registering),
    },
    ...untilUnregistered(observed.stillRegistered),
    { title: "Dropped webhooks", task: unregisterTask(removal.unregister) },
    { title: "Dropped pods", remove: removal.workloads },
    { title: "Certificates and Leases of the dropped pods", remove: removal.made },
  ];

  const final: State = {
    enabled,
    extensions: admissions.map(({ name }) => name),
    withBothCharts: admissions.flatMap(({ name, runtime, garden }) => (runtime && garden ? name : [])),
    restarts: Object.fromEntries(admissions.map((one) => [one.name, restartsOf(one, observed)])),
    charts: Object.fromEntries(pulled.map(({ chart, archive }) => [chart.reference, archiveDigest(archive)])),
    leftovers: NO_LEFTOVERS,
  };
  // Until the run has pruned, the state also names what is on its way out.
  const state: State = {
    ...final,
    enabled: stored?.enabled || enabled,
    extensions: [...new Set([...final.extensions, ...(stored?.extensions ?? [])])],
    charts: { ...stored?.charts, ...final.charts },
    leftovers: removal.leftovers,
  };
  return {
    stages: [{ title: "Admission", state, waves, exports: () => ({}), finalState: () => final }],
    credentials: report.credentials,
    keyChanges: report.keyChanges,
    checks: checksOf(observed),
    losses: halved(observed),
  };
}
