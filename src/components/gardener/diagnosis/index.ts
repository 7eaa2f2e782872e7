import type { V1Service } from "@kubernetes/client-node";
import { deploymentRef, describeRef, ignoring, installationOf, type ObjectRef } from "../../../kube/index.ts";
import type { DiagnosisRules, Examination, Probe, Verdict } from "../../../operation/index.ts";
import { HOME, NAMESPACE, ROLES, workloadName, type Role } from "../names.ts";
import {
  API_SERVER_DEPLOYMENT,
  CONTROLLER_MANAGER_DEPLOYMENT,
  placed,
  refIn,
  STATEFUL_SET,
} from "../virtual-garden/names.ts";
import { API_SERVICES, checkApiServices, checkRequest, SEEDS } from "./api.ts";
import { checkOurEtcd, checkTheirEtcd } from "./etcd.ts";
import { gardenRoute, programAccess } from "./route.ts";
import { checkSeeds, SEED_LEASES } from "./seeds.ts";
import { checkBehind, serviceAt } from "./services.ts";
import { checkWebhooks, WEBHOOK_CONFIGURATIONS } from "./webhooks.ts";

const GARDENLET = deploymentRef(NAMESPACE, "gardenlet");

const programRef = (role: Role): ObjectRef => deploymentRef(NAMESPACE, workloadName(role));
const gardenName = (clusters: readonly string[]): string => (clusters.includes("second") ? "second" : "runtime");
/** That of `--seed-kubeconfig`, or those of a landscape. */
const seedClusters = (clusters: readonly string[]): string[] => clusters.filter((name) => /^seed(\/|$)/.test(name));
const isBroken = (verdicts: readonly Verdict[]): boolean => verdicts.some(({ state }) => state === "broken");

function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= work());
}

/** Also where the state is lost. */
async function isOurs({ isListed, cluster }: Examination, ref: ObjectRef): Promise<boolean> {
  const live = isListed(ref) || (await cluster("runtime").get(ref).catch(ignoring(403)));
  return live === true || (live !== undefined && installationOf(live) !== undefined);
}

/** A program with the Service through which the garden calls it. */
async function checkServer({ checkWorkload, cluster }: Examination, ref: ObjectRef): Promise<Verdict[]> {
  const verdicts = await checkWorkload(placed(ref));
  if (isBroken(verdicts)) return verdicts;
  const place = refIn("v1", "Service", ref.name);
  const remedy = "Run reconcile to repair it.";
  const service = await cluster("runtime").get<V1Service>(place);
  if (!service)
    return [...verdicts, { subject: describeRef(place), state: "broken", detail: "it does not exist", remedy }];
  return [...verdicts, ...(await checkBehind(cluster("runtime"), service, remedy))];
}

async function checkKubeApiServer(examination: Examination): Promise<Verdict[]> {
  if (await isOurs(examination, API_SERVER_DEPLOYMENT)) return checkServer(examination, API_SERVER_DEPLOYMENT);
  if (examination.answerOf("second")?.state === "ok") return [];
  const runtime = examination.cluster("runtime");
  const service = await serviceAt(runtime, (await programAccess(runtime))?.cluster.server ?? "");
  return checkBehind(runtime, service, "This garden is not Groundwork's. Start its kube-apiserver.");
}

/** One that an installation need not have. */
async function ifPresent(examination: Examination, ref: ObjectRef, check: Probe): ReturnType<Probe> {
  const isPresent = examination.isListed(ref) || (await examination.cluster("runtime").get(ref).catch(ignoring(403)));
  return isPresent ? check() : [];
}

function chain(examination: Examination): Record<string, Probe[]> {
  const { cluster, clusters, answerOf, checkWorkload } = examination;
  const garden = () => cluster(gardenName(clusters));
  const answer = (name: string): Verdict[] => [answerOf(name) ?? []].flat();
  const apiServer = once(async () => checkServer(examination, programRef("apiserver")));
  const request = once(async () => checkRequest(garden()));
  const api = once(async () => {
    const [pods = [], answered = []] = await Promise.all([apiServer, request].map((probe) => probe().catch(() => [])));
    return { serves: answered[0]?.state === "ok", verdicts: [...pods, ...answered] };
  });
  const controllerManager = once(async () => checkWorkload(placed(programRef("controller-manager"))));
  const watchesSeeds = async (): Promise<boolean> => !isBroken(await controllerManager());
  const admission = programRef("admission-controller");
  const manager = CONTROLLER_MANAGER_DEPLOYMENT;
  const gardenletIn = async (name: string): Promise<Verdict[]> =>
    (await checkWorkload({ cluster: name, ref: GARDENLET })).map((verdict) =>
      name === "runtime" ? verdict : { ...verdict, subject: `${name}: ${verdict.subject}` },
    );

  return {
    etcd: [
      async () =>
        (await isOurs(examination, STATEFUL_SET))
          ? checkOurEtcd(examination)
          : checkTheirEtcd(cluster("runtime"), api()),
    ],
    ...(clusters.includes("second") && {
      "kube-apiserver": [() => checkKubeApiServer(examination), async () => answer("second")],
    }),
    "Gardener API": [apiServer, () => checkApiServices(garden(), examination), request],
    webhooks: [
      () => ifPresent(examination, admission, () => checkServer(examination, admission)),
      () => checkWebhooks(garden(), examination),
    ],
    programs: [
      async () => ((await isOurs(examination, manager)) ? checkWorkload(placed(manager)) : []),
      controllerManager,
      () => checkWorkload(placed(programRef("scheduler"))),
    ],
    seeds: [
      async () => seedClusters(clusters).flatMap(answer),
      () => ifPresent(examination, GARDENLET, () => gardenletIn("runtime")),
      ...seedClusters(clusters).map((name) => () => gardenletIn(name)),
      async () => ((await api()).serves ? checkSeeds(garden(), watchesSeeds) : undefined),
    ],
  };
}

export const diagnosis: DiagnosisRules = {
  home: HOME,
  routes: { second: gardenRoute },
  chain,
  evidence: (clusters) => {
    const cluster = gardenName(clusters);
    const pods = {
      apiVersion: "v1",
      kind: "Pod",
      namespace: NAMESPACE,
      labelSelector: "app in (gardener,virtual-garden)",
    };
    return {
      objects: [
        ...ROLES.map(programRef).map(placed),
        ...[...API_SERVICES, ...WEBHOOK_CONFIGURATIONS].map((ref) => ({ cluster, ref })),
      ],
      lists: [
        ...["runtime", ...seedClusters(clusters)].map((name) => ({ cluster: name, query: pods })),
        ...[SEEDS, SEED_LEASES].map((query) => ({ cluster, query })),
      ],
    };
  },
};
