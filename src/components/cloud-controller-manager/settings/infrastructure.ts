import { isIP } from "node:net";
import type { Infrastructure } from "../../../../schemas/cloud-controller-manager/types.ts";
import type { FieldPath, Findings } from "../../../imports/index.ts";
import { BLOCK } from "../names.ts";
import type { Platform } from "../objects/platform.ts";
import { platformOf, platforms } from "../objects/platforms.ts";
import { report, type Origin } from "./origin.ts";

/** OpenShift's platforms that have no cloud controller manager, or bring their own. */
const typesWithoutController = [
  "None",
  "External",
  "BareMetal",
  "Libvirt",
  "oVirt",
  "KubeVirt",
  "EquinixMetal",
  "AlibabaCloud",
];

const azureClouds = [
  "AzurePublicCloud",
  "AzureUSGovernmentCloud",
  "AzureChinaCloud",
  "AzureGermanCloud",
  "AzureStackCloud",
];

export function platformFor(infrastructure: Infrastructure | undefined): Platform | undefined {
  return (
    infrastructure && platformOf(infrastructure.platformStatus.type, infrastructure.platformStatus.azure?.cloudName)
  );
}

/** Whether the Infrastructure explicitly names a platform without a controller. An unknown type does not count. */
export function wantsNoController(infrastructure: Infrastructure | undefined): boolean {
  return typesWithoutController.includes(infrastructure?.platformStatus.type ?? "");
}

/** The checks that neither our schema nor the CRD makes. */
export function checkInfrastructure(infrastructure: Infrastructure, origin: Origin, findings: Findings): void {
  const reportAt = (severity: "error" | "warn", field: FieldPath, text: string): void => {
    if (origin.source) report(findings, severity, origin, `${field.join(".")} ${text}`);
    else findings[severity]([...origin.path, ...field], text);
  };
  const { name, platformStatus } = infrastructure;
  const { type, azure, vsphere } = platformStatus;
  const platform = platformFor(infrastructure);

  if (!platform && !wantsNoController(infrastructure)) {
    const types = [...new Set(platforms.map((each) => each.type))];
    const meant = [...types, ...typesWithoutController].find((known) => known.toLowerCase() === type.toLowerCase());
    if (meant) reportAt("error", ["platformStatus", "type"], `must be spelled ${meant}`);
    else reportAt("warn", ["platformStatus", "type"], `is none of ${types.join(", ")}, so nothing is deployed`);
  }
  // The kubelet inserts the name into the container's shell script, so it must hold no shell syntax.
  if (platform?.needs.includes("infrastructureName") && !/^[A-Za-z0-9][\w.-]*$/.test(name ?? "")) {
    const fault = name ? "may hold only letters, digits, '-', '_' and '.'" : `is required on ${type}`;
    reportAt("error", [origin.source ? "infrastructureName" : "name"], fault);
  }
  if (type === "Azure" && azure?.cloudName && !azureClouds.includes(azure.cloudName)) {
    reportAt("error", ["platformStatus", "azure", "cloudName"], `must be one of ${azureClouds.join(", ")}`);
  }
  for (const list of ["apiServerInternalIPs", "ingressIPs"] as const) {
    for (const [index, address] of (vsphere?.[list] ?? []).entries()) {
      if (!isIP(address)) reportAt("error", ["platformStatus", "vsphere", list, index], "must be an IP address");
    }
  }
}

/** Reports imported credentials that the platform does not use, or that lack a key. */
export function checkCredentials(
  platform: Platform | undefined,
  credentials: Record<string, string> | undefined,
  findings: Findings,
): void {
  if (!platform || !credentials) return;
  const path = [BLOCK, "credentials"];
  if (!platform.credentials) findings.error(path, `must be left out: the provider of ${platform.type} reads no Secret`);
  for (const key of platform.credentials?.keys ?? []) {
    if (!credentials[key]) findings.error([...path, key], `is required on ${platform.type}`);
  }
}
