import type { V1Deployment } from "@kubernetes/client-node";
import type { Findings } from "../../../imports/index.ts";
import { describeRef, messageOf, type ClusterReader, type Live } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { BLOCK, KINDS, refIn } from "../names.ts";
import type { Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { isPaused, type HostedControlPlane } from "./hosted-control-plane.ts";

/** A namespace holds only one operator. A mistyped name must not move that operator to another control plane. */
export function refuseOtherControlPlane(
  { namespace, block }: Settings,
  state: State | undefined,
  deployment: Live<V1Deployment> | undefined,
): void {
  const owner = deployment?.metadata.ownerReferences?.find(({ kind }) => kind === KINDS.hostedControlPlane.kind);
  const served = owner?.name ?? state?.hostedControlPlane;
  if (served === undefined || served === block.hostedControlPlane.name) return;
  throw new Refusal(
    `${describeRef(refIn(namespace, "deployment"))} in the runtime cluster serves the HostedControlPlane ${served}, ` +
      `not ${block.hostedControlPlane.name}. Correct ${BLOCK}.hostedControlPlane.name, or delete that installation first.`,
  );
}

/**
 * Refuses a HostedControlPlane that is being deleted, because the objects that it owns would be garbage-collected at
 * once. Warns if it is missing, or if the control-plane operator would overwrite our objects.
 */
export function checkControlPlane(
  { namespace, block }: Settings,
  { controlPlane, rival }: { controlPlane?: Live<HostedControlPlane>; rival?: Live<V1Deployment> },
  { findings, now }: { findings: Findings; now: Date },
): void {
  const path = [BLOCK, "hostedControlPlane"];
  const name = describeRef(refIn(namespace, "hostedControlPlane", block.hostedControlPlane.name));
  if (!controlPlane) {
    findings.warn(path, `${name} does not exist: the objects get no owner, and the operator cannot work without it`);
  } else if (controlPlane.metadata.deletionTimestamp) {
    throw new Refusal(
      `${name} in the runtime cluster is being deleted. Run delete, or reconcile after it has been created again.`,
    );
  } else if (rival && rival.spec?.replicas !== 0 && !isPaused(controlPlane, now)) {
    findings.warn(path, `the control-plane operator will overwrite these objects; set spec.pausedUntil on ${name}`);
  }
}

export class MissingDependency extends Error {}

/** Fails if the hosted API server, the operator's only dependency, does not answer. */
export async function requireHostedApiServer(hosted: ClusterReader): Promise<void> {
  await hosted.version().catch((cause: unknown) => {
    if (cause instanceof Error && cause.name === "DeadlineError") throw cause;
    throw new MissingDependency(`The operator needs its hosted API server. ${messageOf(cause)}`, { cause });
  });
}
