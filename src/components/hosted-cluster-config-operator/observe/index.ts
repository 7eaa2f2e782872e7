import type { V1Deployment, V1Secret, V1ServiceAccount } from "@kubernetes/client-node";
import { readReferenced, type Supplied } from "../../../imports/index.ts";
import { allNamed, describeRef, type ClusterReader, type Live } from "../../../kube/index.ts";
import { hostedCluster, readClientCAs, type ObserveContext } from "../../../operation/index.ts";
import { BLOCK, CLIENT_SECRET, KINDS, KUBECONFIG_SECRET, SIGNER_SECRET, refIn } from "../names.ts";
import type { HostedClusterConfigOperatorParams } from "../objects/params.ts";
import { requiredAPIs } from "../objects/required-apis.ts";
import { PATHS, type Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { requireHostedApiServer, refuseOtherControlPlane, checkControlPlane } from "./guards.ts";
import type { HostedControlPlane, ControlPlaneComponent } from "./hosted-control-plane.ts";
import { chooseInputs, observeInputs, type Inputs } from "./inputs.ts";
import { newHostedClusterConfigOperatorParams } from "./params.ts";

export interface LiveIdentity {
  signer?: Live<V1Secret>;
  client?: Live<V1Secret>;
  kubeconfig?: Live<V1Secret>;
  /** The signer that `pki.clientSigner.secretRef` refers to, unless that is the Secret `signer`. */
  referencedSigner?: Supplied;
  /** The client CAs that the hosted API server trusts. Absent if it does not publish them. */
  trusted?: string;
}

export interface Observed {
  state: State | undefined;
  params: HostedClusterConfigOperatorParams;
  controlPlane?: Live<HostedControlPlane>;
  deployment?: Live<V1Deployment>;
  account?: Live<V1ServiceAccount>;
  component?: Live<ControlPlaneComponent>;
  served: { podMonitor: boolean; controlPlaneComponent: boolean };
  inputs: Inputs;
  identity: LiveIdentity;
  missingAPIs: string[];
}

export async function observe(settings: Settings, context: ObserveContext<State>): Promise<Observed> {
  const { runtime, state, findings, now } = context;
  const hosted = hostedCluster(context);
  const { namespace, name } = settings.block.hostedControlPlane;
  const serves = (kind: keyof typeof KINDS) => runtime.serves(KINDS[kind].apiVersion, KINDS[kind].kind);

  const { rival, ...live } = await allNamed({
    controlPlane: runtime.get<HostedControlPlane>(refIn(namespace, "hostedControlPlane", name)),
    deployment: runtime.get<V1Deployment>(refIn(namespace, "deployment")),
    rival: runtime.get<V1Deployment>(refIn(namespace, "deployment", "control-plane-operator")),
    account: runtime.get<V1ServiceAccount>(refIn(namespace, "serviceAccount")),
    component: runtime.get<ControlPlaneComponent>(refIn(namespace, "controlPlaneComponent")),
    served: allNamed({ podMonitor: serves("podMonitor"), controlPlaneComponent: serves("controlPlaneComponent") }),
    identity: observeIdentity(settings, context, hosted),
  });
  const { controlPlane, deployment } = live;
  refuseOtherControlPlane(settings, state, deployment);
  checkControlPlane(settings, { controlPlane, rival }, { findings, now });

  const params = newHostedClusterConfigOperatorParams(settings, controlPlane, findings);
  const [liveInputs, missingAPIs] = await Promise.all([
    observeInputs(settings, params, controlPlane, runtime),
    findMissingAPIs(params, hosted),
    checkPriorityClass(params, context),
  ]);
  if (missingAPIs.length > 0) {
    findings.warn([], `the pod will wait, because the ${hosted.label} does not serve ${missingAPIs.join(", ")}`);
  }
  const inputs = chooseInputs(settings, params, liveInputs, findings);
  return { ...live, state, params, inputs, missingAPIs };
}

async function observeIdentity(
  settings: Settings,
  context: ObserveContext<State>,
  hosted: ClusterReader,
): Promise<LiveIdentity> {
  const [secrets, trusted] = await Promise.all([
    observeIdentitySecrets(settings, context),
    requireHostedApiServer(hosted).then(() => readClientCAs(hosted)),
  ]);
  return { ...secrets, trusted };
}

export async function observeIdentitySecrets(
  { namespace, block }: Settings,
  { runtime, findings }: ObserveContext<State>,
): Promise<LiveIdentity> {
  const secret = (name: string) => runtime.get<V1Secret>(refIn(namespace, "secret", name));
  const reference = block.pki.clientSigner?.secretRef;
  const refersToSignerSecret = reference?.name === SIGNER_SECRET && (reference.namespace ?? namespace) === namespace;
  const field = { path: PATHS.signer, findings, cluster: runtime, namespace };
  return allNamed({
    signer: secret(SIGNER_SECRET),
    client: secret(CLIENT_SECRET),
    kubeconfig: secret(KUBECONFIG_SECRET),
    referencedSigner: refersToSignerSecret ? undefined : readReferenced(block.pki.clientSigner, "ca", field),
  });
}

async function findMissingAPIs(params: HostedClusterConfigOperatorParams, hosted: ClusterReader): Promise<string[]> {
  const missing = requiredAPIs(params.disabledCapabilities).map(async ({ group, version, kind }) =>
    (await hosted.serves(`${group}/${version}`, kind)) ? [] : [`${group}/${version}/${kind}`],
  );
  return (await Promise.all(missing)).flat();
}

async function checkPriorityClass(
  { priorityClass }: HostedClusterConfigOperatorParams,
  { runtime, findings }: ObserveContext<State>,
): Promise<void> {
  const ref = { ...KINDS.priorityClass, name: priorityClass };
  if (!priorityClass || (await runtime.get(ref))) return;
  findings.error(
    [BLOCK, "scheduling", "priorityClass"],
    `${describeRef(ref)} does not exist in the ${runtime.label}, so no pod could be created; ` +
      `create it, name another, or give "" for none`,
  );
}
