import { ignoring, type ObjectRef } from "../../../../kube/index.ts";
import { LANDSCAPE_POD_SELECTOR } from "../../../../manifests/index.ts";
import type { DiagnosisRules, Examination, ExaminedGarden, Probe, Verdict } from "../../../../operation/index.ts";
import { checkServer, checkServicePods, isBroken, serviceAt } from "../../common/diagnosis.ts";
import { NAMESPACE, runtimeRef, VIRTUAL_GARDEN } from "../../common/names.ts";
import { programRef, type Role } from "../names.ts";
import { PROGRAMS, ROLES } from "../programs/index.ts";
import { API_SERVICES, checkApiServices, checkRequest } from "./api.ts";
import { checkExternalEtcd } from "./external-etcd.ts";
import { programAccess } from "./route.ts";
import { checkWebhooks, WEBHOOK_CONFIGURATIONS } from "./webhooks.ts";

const gardenName = (clusters: readonly string[]): string =>
  clusters.includes(VIRTUAL_GARDEN) ? VIRTUAL_GARDEN : "runtime";

function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= work());
}

/** For a workload that an installation need not have. */
async function ifPresent(examination: Examination, ref: ObjectRef, check: Probe): ReturnType<Probe> {
  const isPresent = examination.isListed(ref) || (await examination.cluster("runtime").get(ref).catch(ignoring(403)));
  return isPresent ? check() : [];
}

function checkProgram(examination: Examination, role: Role): Probe {
  const ref = programRef(role);
  const check = () => examination.checkWorkload(runtimeRef(ref));
  return PROGRAMS[role].isEnabled ? () => ifPresent(examination, ref, check) : check;
}

/** For a virtual garden that Groundwork does not deploy. */
export async function checkExternalGarden({ answerOf, cluster }: Examination): Promise<Verdict[]> {
  if (answerOf(VIRTUAL_GARDEN)?.state === "ok") return [];
  const runtime = cluster("runtime");
  const service = await serviceAt(runtime, (await programAccess(runtime))?.cluster.server ?? "");
  return checkServicePods(runtime, service, "This garden is not Groundwork's. Start its kube-apiserver.");
}

export interface ControlPlaneProbes {
  /** For an etcd that Groundwork does not deploy. */
  externalEtcd: Probe;
  api: Probe[];
  webhooks: Probe[];
  programs: Probe[];
  garden: ExaminedGarden;
}

export function controlPlaneProbes(examination: Examination): ControlPlaneProbes {
  const { cluster, clusters, checkWorkload } = examination;
  const garden = () => cluster(gardenName(clusters));
  const apiServer = once(async () => checkServer(examination, programRef("apiserver")));
  const request = once(async () => checkRequest(garden()));
  const api = once(async () => {
    const [pods = [], answered = []] = await Promise.all([apiServer, request].map((probe) => probe().catch(() => [])));
    return { serves: answered[0]?.state === "ok", verdicts: [...pods, ...answered] };
  });
  const controllerManager = once(async () => checkWorkload(runtimeRef(programRef("controller-manager"))));
  const admission = programRef("admission-controller");
  const checkedAbove: Role[] = ["apiserver", "admission-controller", "controller-manager"];
  const others = ROLES.filter((role) => !checkedAbove.includes(role));

  return {
    externalEtcd: () => checkExternalEtcd(cluster("runtime"), api()),
    api: [apiServer, () => checkApiServices(garden(), examination), request],
    webhooks: [
      () => ifPresent(examination, admission, () => checkServer(examination, admission)),
      () => checkWebhooks(garden(), examination),
    ],
    programs: [controllerManager, ...others.map((role) => checkProgram(examination, role))],
    garden: {
      cluster: gardenName(clusters),
      servesApi: async () => (await api()).serves,
      hasControllerManager: async () => !isBroken(await controllerManager()),
    },
  };
}

/** What a support bundle holds. */
export const gardenerEvidence: DiagnosisRules["evidence"] = (clusters) => {
  const cluster = gardenName(clusters);
  const pods = {
    apiVersion: "v1",
    kind: "Pod",
    namespace: NAMESPACE,
    labelSelector: LANDSCAPE_POD_SELECTOR,
  };
  return {
    objects: [
      ...ROLES.map(programRef).map(runtimeRef),
      ...[...API_SERVICES, ...WEBHOOK_CONFIGURATIONS].map((ref) => ({ cluster, ref })),
    ],
    lists: [{ cluster: "runtime", query: pods }],
  };
};
