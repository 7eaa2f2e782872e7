import { InputError, type Findings } from "../../../imports/index.ts";
import { describeRef, isWorkload } from "../../../kube/index.ts";
import { Refusal, type Plan, type Stage } from "../../../operation/index.ts";
import { exportsOf } from "../exports.ts";
import { BLOCK } from "../names.ts";
import { imageNames } from "../objects/workloads.ts";
import { reportedVersion } from "../observe/cluster-operator.ts";
import type { Inputs, Observed } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import { wantsNoController } from "../settings/infrastructure.ts";
import type { State } from "../state.ts";
import { cloudConfigReconciler } from "./cloud-config.ts";
import { planCredentials } from "./credentials.ts";
import { operandsOf, type Configuration } from "./operands.ts";
import { finalStatus, rollOutWaves } from "./roll-out.ts";
import { available, operatorObject, statusObject, type OperatorContext } from "./status.ts";
import { trustedCABundleReconciler } from "./trusted-ca-bundle.ts";

/** Plans the operands of the platform, and the status that goes with each phase of their roll-out. */
export async function cloudOperatorReconciler(
  settings: Settings,
  observed: Observed,
  { now, findings }: { now: Date; findings: Findings },
): Promise<Plan<State>> {
  const { inputs, inventory, state } = observed;
  const operator = { ...settings, ...observed.clusterOperator, now };
  const version = { desired: settings.releaseVersion, live: reportedVersion(operator) };
  if (!inputs) {
    findings.throwIfErrors();
    return { stages: [stageWithoutController(settings, observed, operator)], version };
  }

  const { infrastructure, platform } = inputs;
  const configuration = await configurationOf(settings, inputs, findings);
  const credentials = planCredentials(settings, inputs, inventory, findings);
  const { namespaces, foundations, dependants, ...pods } = operandsOf(settings, inputs, configuration, credentials);
  const rollOut = { ...pods, operator, inventory };
  const result = { infrastructure, workloads: pods.workloads, configuration };
  const stage: Stage<State> = {
    title: `Cloud controller manager for ${platform.type}`,
    state,
    waves: [
      { name: "cluster-operator", title: "Namespace", objects: [...namespaces, ...operatorObject(operator, "owned")] },
      { name: "configuration", title: "Configuration, roles and policies", objects: foundations },
      { name: "bindings", title: "Bindings and Service", objects: dependants },
      ...rollOutWaves<State>(rollOut),
    ],
    release: credentials.release,
    exports: (live) => exportsOf(settings, { ...result, status: finalStatus(rollOut, live) }, live),
  };
  return { stages: [stage], version };
}

/** Nothing is planned unless both the cloud config and the trust bundle are good. */
async function configurationOf(settings: Settings, inputs: Inputs, findings: Findings): Promise<Configuration> {
  const { platform, cloudConfig, proxy } = inputs;
  const config = await cloudConfigReconciler(settings.namespace, inputs, findings);
  const trustBundle = trustedCABundleReconciler({ ...settings, cloudConfig, proxy }, findings);
  for (const name of imageNames(platform).filter((name) => !settings.images[name])) {
    findings.error([BLOCK], `the component descriptor has no image ${name}, which ${platform.type} needs`);
  }
  if (!config || !trustBundle || findings.errors.length > 0) throw new InputError(findings.errors);
  return { cloudConfig: config.synced, published: config.published, trustBundle };
}

function stageWithoutController(settings: Settings, observed: Observed, operator: OperatorContext): Stage<State> {
  const { infrastructure, inventory, state } = observed;
  const running = inventory.find(({ ref }) => isWorkload(ref));
  if (running && !wantsNoController(infrastructure)) {
    throw new Refusal(
      `${describeRef(running.ref)} is installed, but the platform is no longer known; ` +
        "restore the infrastructure, or set its type to None to remove the controller",
    );
  }
  const status = available(operator);
  return {
    title: "No cloud controller manager",
    state,
    waves: [
      { name: "cluster-operator", title: "ClusterOperator", objects: operatorObject(operator, "owned") },
      { title: "Status", objects: (live) => statusObject(operator, status, live) },
    ],
    exports: (live) => exportsOf(settings, { infrastructure, status }, live),
  };
}
