import { InputError, type Findings } from "../../../imports/findings.ts";
import { describeRef } from "../../../kube/objects.ts";
import { isWorkload } from "../../../kube/workloads/pods.ts";
import type { Plan, Stage } from "../../../operation/plan.ts";
import { Refusal } from "../../../operation/refusal.ts";
import { CloudConfigReconciler } from "./cloud-config/index.ts";
import { ClusterOperatorStatusClient } from "./status.ts";
import { planCredentials } from "./credentials.ts";
import { exportsOf } from "../exports.ts";
import { wantsNoController } from "../settings/infrastructure.ts";
import { BLOCK } from "../names.ts";
import { imageNames } from "../objects/workloads.ts";
import type { Inputs, Observed } from "../observe/index.ts";
import { operandsOf, type Configuration } from "../objects/index.ts";
import { finalStatus, rollOutWaves } from "./roll-out.ts";
import type { Settings } from "../settings/index.ts";
import type { State } from "../state.ts";
import { TrustedCABundleReconciler } from "./trusted-ca-bundle.ts";

/** Plans the operands of the platform, and the status that goes with each phase of their roll-out. */
export class CloudOperatorReconciler {
  private readonly settings: Settings;
  private readonly observed: Observed;
  private readonly findings: Findings;
  private readonly status: ClusterOperatorStatusClient;

  constructor(settings: Settings, observed: Observed, { now, findings }: { now: Date; findings: Findings }) {
    this.settings = settings;
    this.observed = observed;
    this.findings = findings;
    this.status = new ClusterOperatorStatusClient(settings, observed.clusterOperator, now);
  }

  /** Plans nothing unless both the cloud config and the trust bundle are good. */
  async reconcile(): Promise<Plan<State>> {
    const { inputs, clusterOperator } = this.observed;
    const stage = inputs ? this.deploying(inputs, await this.configuration(inputs)) : this.idle();
    const live = clusterOperator.live?.status?.versions?.find(({ name }) => name === "operator")?.version;
    return { stages: [stage], version: { desired: this.settings.releaseVersion, live } };
  }

  private async configuration(inputs: Inputs): Promise<Configuration> {
    const { findings } = this;
    const { namespace, systemTrustBundle, images } = this.settings;
    const config = await new CloudConfigReconciler(namespace, findings).reconcile(inputs.cloudConfig, inputs);
    const trustBundle = new TrustedCABundleReconciler(namespace, findings).reconcile({ ...inputs, systemTrustBundle });
    for (const name of imageNames(inputs.platform).filter((name) => !images[name])) {
      findings.error([BLOCK], `the component descriptor has no image ${name}, which ${inputs.platform.type} needs`);
    }
    if (!config || !trustBundle || findings.errors.length > 0) throw new InputError(findings.errors);
    return { cloudConfig: config.synced, published: config.published, trustBundle };
  }

  private idle(): Stage<State> {
    this.findings.throwIfErrors();
    const { infrastructure, inventory, replaced, state } = this.observed;
    const running = inventory.find(({ ref }) => isWorkload(ref));
    if (running && !wantsNoController(infrastructure)) {
      throw new Refusal(
        `${describeRef(running.ref)} is installed, but the platform is no longer known; ` +
          "restore the infrastructure, or set its type to None to remove the controller",
      );
    }
    const available = this.status.available();
    return {
      title: "No cloud controller manager",
      state,
      waves: [
        { title: "ClusterOperator", objects: this.status.object("owned") },
        { title: "Status", objects: (live) => this.status.write(available, live) },
      ],
      release: replaced,
      exports: (live) => exportsOf(this.settings, { infrastructure, status: available }, live),
    };
  }

  private deploying(inputs: Inputs, configuration: Configuration): Stage<State> {
    const { settings, status } = this;
    const { inventory, replaced, state } = this.observed;
    const { infrastructure, platform } = inputs;
    const credentials = planCredentials(settings, inputs, inventory, this.findings);
    const { namespaces, foundations, dependants, ...pods } = operandsOf(settings, inputs, configuration, credentials);
    const rollOut = { ...pods, cluster: settings.cluster, status, inventory };
    return {
      title: `Cloud controller manager for ${platform.type}`,
      state,
      waves: [
        { title: "Namespace", objects: [...namespaces, ...status.object("owned")] },
        { title: "Configuration, roles and policies", objects: foundations },
        { title: "Bindings and Service", objects: dependants },
        ...rollOutWaves<State>(rollOut),
      ],
      release: [...replaced, ...(credentials.release ?? [])],
      exports: (live) =>
        exportsOf(
          settings,
          { infrastructure, status: finalStatus(rollOut, live), workloads: pods.workloads, configuration },
          live,
        ),
    };
  }
}
