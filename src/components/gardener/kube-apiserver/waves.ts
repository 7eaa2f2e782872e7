import { keyFingerprint, stepAt, withProgress, type Phase, type Steps } from "../../../credentials/index.ts";
import { binding, disruptionBudget, secret, userSubject, when } from "../../../manifests/index.ts";
import { inRuntime, inVirtualGarden, rewriteTask, type Task } from "../../../operation/index.ts";
import { fingerprint } from "../../../pki/index.ts";
import { componentLabels, componentMetadata, VIRTUAL_GARDEN } from "../common/names.ts";
import { sharedWave, stopUntilRolledOut, type NamedWave, type SharedWaveName } from "../common/waves.ts";
import type { KubeApiServerContext } from "./decide/context.ts";
import type { KubeApiServerDecision } from "./decide/index.ts";
import { adminKubeconfig, liveService } from "./exports.ts";
import { ADMINISTRATOR } from "./names.ts";
import { apiServer } from "./objects/api-server.ts";
import { controllerManager, rootCAsOf } from "./objects/controller-manager.ts";
import { apiServerService } from "./objects/exposure.ts";
import type { KubeApiServerMaterial } from "./objects/material.ts";
import { addressObjects } from "./objects/outside-names.ts";
import type { KubeApiServerState } from "./state.ts";
import { awaitClientsTask } from "./tasks/await-clients.ts";
import { formerManagersTask } from "./tasks/former-managers.ts";
import { renewSeedsTask, type Renewal } from "./tasks/renew-seeds.ts";
import { trustToPublish, withdrawTask } from "./tasks/withdraw.ts";

export type KubeApiServerWaveName =
  | SharedWaveName
  | "kube-apiserver"
  | "kube-controller-manager"
  | "administrator"
  | "rewrite-garden-objects"
  | "withdraw-cas"
  | "renew-seeds"
  | "await-clients";
export type KubeApiServerWave = NamedWave<KubeApiServerWaveName, KubeApiServerState>;

/** Gardener's admission controller lets only this account rewrite the Secrets that it guards. */
const REWRITER = { user: "system:serviceaccount:kube-system:gardener-internal", group: "system:masters" };

/** The waves that bring the garden up. */
export function serverWaves(decision: KubeApiServerDecision, material: KubeApiServerMaterial): KubeApiServerWave[] {
  const { settings } = decision.context;
  const server = apiServer(settings, material);
  const manager = controllerManager(settings, material);
  const budget = disruptionBudget(componentMetadata("kube-apiserver"), componentLabels("kube-apiserver"), {
    maxUnavailable: 1,
  });
  return [
    sharedWave("garden-services", [
      apiServerService(settings, decision.awaitsAddress),
      ...when(settings.given.replicas > 1, inRuntime(budget)),
    ]),
    sharedWave("garden-keys", [...server.files, ...manager.files]),
    { name: "kube-apiserver", title: "kube-apiserver", objects: [server.workload] },
    {
      name: "kube-controller-manager",
      title: "kube-controller-manager",
      objects: [manager.workload],
      task: formerManagersTask(rootCAsOf(material)),
    },
  ];
}

export function administratorWave(context: KubeApiServerContext, material: KubeApiServerMaterial): KubeApiServerWave {
  const rights = binding({ name: ADMINISTRATOR }, { kind: "ClusterRole", name: "cluster-admin" }, [
    userSubject(ADMINISTRATOR),
  ]);
  const metadata = componentMetadata("kube-apiserver", "virtual-garden-kubeconfig-for-admin");
  return {
    name: "administrator",
    title: "The administrator's access",
    objects: (live) => [
      inVirtualGarden(rights),
      ...addressObjects(context.settings, liveService(live)),
      inRuntime(secret(metadata, { kubeconfig: adminKubeconfig(context, material, live) })),
    ],
  };
}

/** What the gardenlets must renew in the stage with this index. */
function renewalsAt(
  { certificates, signing }: KubeApiServerDecision,
  material: KubeApiServerMaterial,
  index: number,
): Renewal[] {
  const due = (steps: Steps<{ phase: Phase }>, phase: Phase, renewal: Omit<Renewal, "awaited">): Renewal[] =>
    stepAt(steps, index).phase === phase ? [{ ...renewal, awaited: steps.length > index + 1 }] : [];
  const server = material.serverCA.state.current.ca.crt;
  const client = material.clientCA.state.current.ca.crt;
  const operation = "renew-kubeconfig";
  return [
    ...due(certificates.byName.serverCA.steps, "widen", {
      subject: "server-ca",
      fingerprint: fingerprint(server),
      operation,
      published: server,
    }),
    ...due(certificates.byName.clientCA.steps, "switch", {
      subject: "client-ca",
      fingerprint: fingerprint(client),
      operation,
    }),
    ...due(signing, "switch", {
      subject: "service-account-key",
      fingerprint: keyFingerprint(material.signing.signer),
      operation: "renew-garden-access-secrets",
    }),
  ];
}

/** The steps of rotations that are not a roll-out. Each needs all pods to run with this stage's keys. */
export function rotationWaves(
  decision: KubeApiServerDecision,
  material: KubeApiServerMaterial,
  state: KubeApiServerState,
  index: number,
): KubeApiServerWave[] {
  const waves: KubeApiServerWave[] = [];
  const add = (name: KubeApiServerWaveName, task: Task<KubeApiServerState>): void => {
    waves.push({ name, title: task.title, noWait: stopUntilRolledOut(task.title), task });
  };

  const { rewrite: patterns } = stepAt(decision.encryption, index);
  if (patterns) {
    const task = rewriteTask({
      cluster: VIRTUAL_GARDEN,
      as: REWRITER,
      patterns,
      from: state.encryption.change?.progress,
      stateAt: (progress) => ({ ...state, encryption: withProgress(state.encryption, progress) }),
    });
    add("rewrite-garden-objects", { ...task, title: "Rewrite every object that the kube-apiserver encrypts" });
  }
  if (decision.withdrawal[index]?.withdraws) add("withdraw-cas", withdrawTask(trustToPublish(material)));
  const renewals = renewalsAt(decision, material, index);
  if (renewals.length > 0) add("renew-seeds", renewSeedsTask(renewals));
  // The pods of the later parts have tokens, and no client certificates.
  const held = renewals.filter(({ awaited, subject }) => awaited && subject !== "client-ca");
  if (held.length > 0) add("await-clients", awaitClientsTask(held.map((renewal) => renewal.fingerprint)));
  return waves;
}
