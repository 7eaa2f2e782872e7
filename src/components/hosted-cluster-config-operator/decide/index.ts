import type { V1Deployment } from "@kubernetes/client-node";
import type { Findings } from "../../../imports/index.ts";
import { refOf, type Live } from "../../../kube/index.ts";
import { inHosted, inRuntime } from "../../../operation/index.ts";
import type { ClusterRef, LiveObjects, Plan, Wave } from "../../../operation/index.ts";
import { exportsOf } from "../exports.ts";
import { NAME } from "../names.ts";
import { reconcileDeployment } from "../objects/deployment.ts";
import { podMonitor } from "../objects/pod-monitor.ts";
import { clusterAdminBinding, reconcileRole, reconcileRoleBinding, reconcileServiceAccount } from "../objects/rbac.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings.ts";
import { isForeign, type State } from "../state.ts";
import { decideIdentity, type Identity } from "./identity.ts";
import { controlPlaneComponent, statusOf } from "./status.ts";

export async function decide(
  settings: Settings,
  observed: Observed,
  { now, findings }: { now: Date; findings: Findings },
): Promise<Plan<State>> {
  const { params, served, inputs } = observed;
  const identity = await decideIdentity({ settings, observed, findings, now }, inputs.rootCA);

  const mounted = { ...inputs.mounted, kubeconfig: identity.kubeconfig };
  const deployment = inRuntime(reconcileDeployment(params, mounted, observed.deployment), {
    intent: reconcileDeployment(params, mounted),
  });
  const monitors = served.podMonitor ? [podMonitor(params)] : [];
  const role = reconcileRole(params);
  const binding = reconcileRoleBinding(params);
  const account = reconcileServiceAccount(params, observed.account);
  const component = served.controlPlaneComponent ? [controlPlaneComponent(params.namespace)] : [];
  const status = (live: LiveObjects) =>
    component.map(() => statusOf(observed, [...monitors, role, binding, account], live, now));

  const waves: Wave<State>[] = [
    {
      name: "prerequisites",
      title: "Store the signer, the CA bundles and the account",
      objects: [
        ...(identity.signerSecret ? [identity.signerSecret] : []),
        inRuntime(account, { intent: reconcileServiceAccount(params) }),
        ...[...inputs.objects, role, binding, ...component].map((object) => inRuntime(object)),
      ],
    },
    {
      name: "identity",
      title: "Give the operator its identity",
      objects: [...identity.secrets, inHosted(clusterAdminBinding())],
    },
    {
      name: "operator",
      title: "Deploy the operator",
      objects: [{ ...deployment, ready: false }, ...monitors.map((object) => inRuntime(object))],
    },
    { title: "Roll out the operator", objects: (live) => [deployment, ...status(live)] },
    ...component.map(() => ({ title: "Record the status", objects: status })),
  ];

  const { generated, pending, credentials, keyChanges } = identity;
  return {
    stages: [
      {
        title: "Deploy the hosted-cluster-config-operator",
        state: { hostedControlPlane: params.hostedControlPlane.name, ...(generated && { generated }) },
        waves,
        exports: (live) => exportsOf(observed, identity, live),
        pending,
        release: foreignObjects(observed, identity),
      },
    ],
    version: { desired: params.versions.openshift, live: versionOf(observed.deployment) },
    credentials,
    keyChanges,
  };
}

/**
 * The objects that belong to someone else. Such an object may have the name of an object in our inventory, and must not
 * be pruned.
 */
function foreignObjects({ inputs, identity }: Observed, { isSignerForeign }: Identity): ClusterRef[] {
  const found = [...inputs.found, identity.client, identity.kubeconfig].filter(isForeign);
  return [...found, isSignerForeign ? identity.signer : undefined].flatMap((live) =>
    live ? [{ cluster: "runtime", ref: refOf(live) }] : [],
  );
}

function versionOf(deployment: Live<V1Deployment> | undefined): string | undefined {
  const operator = deployment?.spec?.template.spec?.containers.find(({ name }) => name === NAME);
  return operator?.env?.find(({ name }) => name === "OPENSHIFT_RELEASE_VERSION")?.value;
}
