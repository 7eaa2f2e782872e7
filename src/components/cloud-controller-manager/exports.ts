import type { Exports, Infrastructure } from "../../../schemas/cloud-controller-manager/types.ts";
import { describeRef } from "../../kube/index.ts";
import { checksumOf } from "../../manifests/index.ts";
import type { LiveObjects } from "../../operation/index.ts";
import type { Configuration } from "./decide/operands.ts";
import type { Workload } from "./objects/workloads.ts";
import type { OperatorStatus } from "./observe/cluster-operator.ts";
import type { Settings } from "./settings/index.ts";

export interface Result {
  infrastructure: Infrastructure | undefined;
  status: OperatorStatus;
  workloads?: readonly Workload[];
  configuration?: Configuration;
}

export function exportsOf(
  { namespace, releaseVersion }: Settings,
  { infrastructure, status, workloads = [], configuration }: Result,
  { changes }: LiveObjects,
): Omit<Exports, "pending"> {
  const repaired = changes.filter(({ drifted }) => drifted).map(({ ref }) => describeRef(ref));
  return {
    platform: infrastructure?.platformStatus.type ?? "None",
    deployed: workloads.length > 0,
    namespace,
    workloads: Object.fromEntries(
      workloads.map(({ kind, metadata }) => [kind === "Deployment" ? "deployment" : "daemonSet", metadata.name]),
    ),
    checksums: configuration
      ? { cloudConfig: checksumOf(configuration.cloudConfig), trustBundle: checksumOf(configuration.trustBundle) }
      : {},
    conditions: status.conditions ?? [],
    version: releaseVersion,
    repaired: [...new Set(repaired)].sort(),
  };
}
