import type { V1ConfigMap, V1Deployment, V1Secret, V1Service } from "@kubernetes/client-node";
import type { TrustStep } from "../../../credentials/index.ts";
import { InputError } from "../../../imports/findings.ts";
import {
  configMapRef,
  deploymentRef,
  describeRef,
  refOf,
  secretRef,
  type Live,
  type ObjectRef,
} from "../../../kube/objects.ts";
import { secretText } from "../../../kube/secret-data.ts";
import type { Desired, LiveObjects, Plan } from "../../../operation/plan.ts";
import { expiryOf, type Pair } from "../../../pki/index.ts";
import { planCertificates, type Certificates } from "./certificates.ts";
import { leavesOf, readablePair, type Leaf, type LeafId } from "../settings/leaves.ts";
import { signerRef } from "../observe/signer-secret.ts";
import { configurationConditions, configurationStatus, replicasOf } from "./status.ts";
import type { Configuration } from "../settings/model.ts";
import { configurationRef, readConfiguration, type ManagedProxyConfiguration } from "../settings/resource.ts";
import { TLS_PROFILE, profileTls } from "../settings/tls.ts";
import { EventRecorder } from "./events.ts";
import { checkAgentCluster, isSameCluster, refuseManagedSecret, refuseToOverwrite } from "../observe/guards.ts";
import type { Manager } from "../observe/index.ts";
import { BLOCK, SERVER_CA_SECRET } from "../names.ts";
import { loadBalancerAddress, loadBalancerService } from "../objects/services.ts";
import type { Resolution } from "./resolvers.ts";
import type { Settings } from "../settings/index.ts";
import { stageOf } from "./stage.ts";
import type { State } from "../state.ts";

/** Turns one configuration, from the imports or from the hub, into a plan. Only `setupWithManager` does I/O. */
export class ManagedProxyConfigurationReconciler {
  readonly eventRecorder = new EventRecorder();
  readonly settings: Settings;
  readonly configuration: Configuration;
  readonly #manager: Manager;
  #certificates: Promise<Certificates> | undefined;
  #agentBesideServer = false;
  #agent: State["agent"];

  constructor(manager: Manager, settings: Settings, configuration: Configuration) {
    this.#manager = manager;
    this.settings = settings;
    this.configuration = configuration;
  }

  /** Reads the configuration, and the Secrets, Deployment and Service that decisions depend on. */
  async setupWithManager(): Promise<void> {
    const { block, tls } = this.settings;
    const { runtime, clusters } = this.#manager.context;
    const balancer = loadBalancerService(this.configuration);
    const onHub = [
      signerRef(this.settings),
      this.#caRef(),
      deploymentRef(this.configuration.namespace, block.name),
      ...(block.recordConfiguration && !block.fromConfiguration ? [configurationRef(block.name)] : []),
      ...(balancer ? [refOf(balancer)] : []),
      ...(tls ? [] : [configMapRef(block.namespace, TLS_PROFILE)]),
    ];
    const sameNamespace = block.agent?.namespace === this.configuration.namespace;
    [this.#agentBesideServer, this.#agent] = await Promise.all([
      sameNamespace && clusters.hosted !== undefined && isSameCluster(runtime, clusters.hosted),
      checkAgentCluster(this.#manager.context, block.agent),
      ...onHub.map((ref) => this.#manager.watch("runtime", ref)),
      ...leavesOf(this.configuration, block).map(({ cluster, ref }) => this.#manager.watch(cluster, ref)),
    ]);
  }

  /** Planned once, before anything is written, so that a signer that may not sign these names is found in time. */
  certificates(): Promise<Certificates> {
    const leaves = leavesOf(this.configuration, this.settings.block, this.address());
    return (this.#certificates ??= planCertificates(this.#manager, this.settings, leaves, this.#trustedNow()));
  }

  /** The CA that signs every leaf once the plan has run. */
  async caPair(): Promise<Pair> {
    return (await this.certificates()).signer;
  }

  secretGetter({ cluster, ref }: Pick<Leaf, "cluster" | "ref">): Live<V1Secret> | undefined {
    return this.#manager.get(cluster, ref);
  }

  /** The Secrets of the leaves that exist. */
  secretLister(): { id: LeafId; secret: Live<V1Secret>; pair: Pair | undefined }[] {
    return leavesOf(this.configuration, this.settings.block).flatMap((leaf) => {
      const secret = this.secretGetter(leaf);
      return secret ? [{ id: leaf.id, secret, pair: readablePair(secret) }] : [];
    });
  }

  deploymentGetter(live?: LiveObjects): Live<V1Deployment> | undefined {
    return this.#manager.get("runtime", deploymentRef(this.configuration.namespace, this.settings.block.name), live);
  }

  /** The load balancer, if that is the entry point. */
  serviceGetter(live?: LiveObjects): Live<V1Service> | undefined {
    const balancer = loadBalancerService(this.configuration);
    return balancer && this.#manager.get("runtime", refOf(balancer), live);
  }

  configurationGetter(live?: LiveObjects): Live<ManagedProxyConfiguration> | undefined {
    return this.#manager.get("runtime", configurationRef(this.settings.block.name), live);
  }

  /** What agents dial. Undefined for `PortForward`, and while the load balancer has no address. */
  address(live?: LiveObjects): string | undefined {
    const { entrypoint } = this.configuration;
    return entrypoint.type === "Hostname" ? entrypoint.hostname : loadBalancerAddress(this.serviceGetter(live));
  }

  /** Namespace, entry point, certificates, workload and status, once for each step of a change of signer. */
  async reconcile(resolution: Resolution): Promise<Plan<State>> {
    const { findings, now } = this.#manager.context;
    const { block, rotation, version } = this.settings;
    const profile = this.#manager.get<V1ConfigMap>("runtime", configMapRef(block.namespace, TLS_PROFILE));
    const tls = this.settings.tls ?? profileTls(profile, findings);
    for (const { secret } of this.secretLister()) refuseManagedSecret(secret);
    if (!block.fromConfiguration && !this.#manager.applied(configurationRef(block.name))) {
      refuseToOverwrite(this.configurationGetter(), this.configuration);
    }

    const certificates = await this.certificates();
    const run = { reconciler: this, certificates, tls, resolution, agentBesideServer: this.#agentBesideServer, now };
    const stage = (step: TrustStep<LeafId>) =>
      stageOf({ ...run, step }, { ...certificates.stateAt(step), agent: this.#agent });
    const [first, ...later] = certificates.steps;
    return {
      stages: [stage(first), ...later.map(stage)],
      ...(version !== undefined && { version: { desired: version } }),
      adopts: certificates.adopts,
      credentials: certificates.credentials,
      keyChanges: certificates.keyChanges,
      ...(rotation.rotate && { neverSettles: "certificateRotation.rotate replaces the certificates on every run" }),
    };
  }

  /** The conditions of the hub as it is, for a run that failed. */
  observedStatus(): Desired[] {
    const { name, fromConfiguration } = this.settings.block;
    const resource = this.configurationGetter();
    if (!resource || !(fromConfiguration || this.#manager.applied(refOf(resource)))) return [];
    const expiries = Object.fromEntries(this.secretLister().map(({ id, pair }) => [id, pair && expiryOf(pair.crt)]));
    const conditions = configurationConditions(replicasOf(this.deploymentGetter()), expiries);
    const { now } = this.#manager.context;
    return [configurationStatus(name, resource.status, { conditions, generation: undefined, now })];
  }

  #caRef(): ObjectRef {
    return secretRef(this.configuration.namespace, SERVER_CA_SECRET);
  }

  #trustedNow(): string | undefined {
    return secretText(this.secretGetter({ cluster: "runtime", ref: this.#caRef() }), "ca.crt");
  }
}

/** The reconciler of the imports' configuration, or of the hub's, with all read that it needs. */
export async function registerClusterManagementAddonReconciler(
  manager: Manager,
  settings: Settings,
): Promise<ManagedProxyConfigurationReconciler> {
  const configuration = settings.configuration ?? (await existingConfiguration(manager, settings));
  const reconciler = new ManagedProxyConfigurationReconciler(manager, settings, configuration);
  await reconciler.setupWithManager();
  return reconciler;
}

export async function existingConfiguration(manager: Manager, { block }: Settings): Promise<Configuration> {
  const { findings, runtime } = manager.context;
  const ref = configurationRef(block.name);
  const live = await manager.watch<ManagedProxyConfiguration>("runtime", ref);
  if (!live || live.metadata.deletionTimestamp) {
    const message = `${describeRef(ref)} ${live ? "is being deleted" : "does not exist"} in the ${runtime.label}`;
    findings.error([BLOCK, "fromConfiguration"], message);
    throw new InputError(findings.errors);
  }
  const configuration = readConfiguration(live, block, findings);
  findings.throwIfErrors();
  return configuration;
}
