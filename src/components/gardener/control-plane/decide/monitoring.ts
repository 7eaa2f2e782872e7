import { randomBytes } from "node:crypto";
import { has } from "../../../../gardener-api/index.ts";
import type { Material } from "../material.ts";
import { GLOBAL_MONITORING_SECRET } from "../names.ts";
import type { ControlPlaneState } from "../state.ts";
import type { DecideContext } from "./context.ts";

type Monitoring = NonNullable<ControlPlaneState["installed"]>["monitoring"];

export function decideMonitoring({ settings, observed, findings }: DecideContext): {
  state: Monitoring;
  material: Material["globalMonitoring"];
} {
  const { globalMonitoring: imported } = settings.imports;
  const { foreignMonitoring: foreign, state } = observed;
  if ((foreign !== undefined && foreign !== GLOBAL_MONITORING_SECRET.name) || (foreign !== undefined && !imported)) {
    if (imported)
      findings.warn(
        ["globalMonitoring"],
        `has no effect while the garden's Secret ${foreign} exists; delete that Secret to use these credentials`,
      );
    return { state: { name: foreign }, material: undefined };
  }
  if (!imported && !has(settings.version, "needsGlobalMonitoringSecret"))
    return { state: undefined, material: undefined };
  const password = state?.installed?.monitoring?.password ?? randomBytes(24).toString("base64url");
  return {
    state: { name: GLOBAL_MONITORING_SECRET.name, password },
    material: imported ?? { username: "admin", password },
  };
}
