import { isPlainUrl, isServiceAddress } from "../../../../imports/index.ts";
import { canonicalAddress } from "../../../../pki/index.ts";
import type { GardenerInput } from "../model.ts";

/**
 * Checks the fields of `virtualGarden` that concern Gardener's programs. The Target is checked where it is resolved.
 */
export function checkVirtualGarden({ imports, findings }: GardenerInput): void {
  const { enabled, clusterIP, internalServer, credentials } = imports.virtualGarden;
  const at = (...path: string[]) => ["virtualGarden", ...path];
  if (!enabled) {
    const { type = "tokenSecret", ...others } = credentials;
    const chosen = type !== "tokenSecret" || Object.keys(others).length > 0;
    const unused = (["kubeconfig", "clusterIP", "internalServer"] as const).filter((key) => imports.virtualGarden[key]);
    for (const key of [...unused, ...(chosen ? ["credentials"] : [])]) {
      findings.warn(
        at(key),
        "is not used, because virtualGarden.enabled is not true: the runtime cluster is the garden",
      );
    }
    return;
  }
  if (clusterIP !== undefined && !isServiceAddress(clusterIP)) {
    findings.error(at("clusterIP"), "must be an IP address in the runtime cluster's Service range, or absent");
  } else if (clusterIP !== undefined) imports.virtualGarden.clusterIP = canonicalAddress(clusterIP);
  if (internalServer !== undefined && !isPlainUrl(internalServer, ["https"])) {
    findings.error(at("internalServer"), "must be a URL such as https://kube-apiserver.garden.svc");
  }
  for (const key of ["expirationSeconds", "audience"] as const) {
    if (
      credentials[key] !== undefined &&
      credentials.type !== "tokenRequest" &&
      credentials.type !== "projectedToken"
    ) {
      findings.error(at("credentials", key), "applies only to the types tokenRequest and projectedToken");
    }
  }
}
