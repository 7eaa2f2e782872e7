import { announcesIssuer, ISSUER_FIELD, SECURITY_VERSION } from "../../../../gardener-api/index.ts";
import { describeRef, ignoring, refOf } from "../../../../kube/index.ts";
import type { ObserveContext } from "../../../../operation/index.ts";
import type { ControlPlaneSettings } from "../model.ts";
import type { ControlPlaneState } from "../state.ts";
import { gardenOf, isAvailable, type Installation } from "./installation.ts";

const IDENTITIES = {
  apiVersion: SECURITY_VERSION,
  kind: "WorkloadIdentity",
  metadataOnly: true,
  limit: 1,
  optional: true,
};

/** Reports imports that drop the workload-identity issuer while the garden has a WorkloadIdentity. */
export async function checkDroppedIssuer(
  { imports }: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
  { state, coreApi }: Installation,
): Promise<void> {
  const issuer =
    imports.gardenerAPIServer.componentConfiguration.workloadIdentity.issuer ?? state?.workloadIdentity.adoptedIssuer;
  if (issuer !== undefined || !state?.installed) return;
  const garden = gardenOf(context);
  if (!(await announcesIssuer(garden))) return;
  const identities = isAvailable(coreApi)
    ? await garden.list(IDENTITIES).catch(ignoring(403, 500, 502, 503, 504))
    : undefined;
  const [first] = identities ?? [];
  if (first) {
    context.findings.error(
      ISSUER_FIELD,
      `is no longer set, so ${describeRef(refOf(first))} would get no more tokens. Set it again, or first delete every WorkloadIdentity`,
    );
  } else if (!identities) {
    context.findings.warn(
      ISSUER_FIELD,
      "is no longer set, and the garden cannot say whether a WorkloadIdentity needs it",
    );
  }
}
