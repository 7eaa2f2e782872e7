import { isIP } from "node:net";
import type { Infrastructure } from "../../../../schemas/cloud-controller-manager/types.ts";
import type { FieldPath, Findings } from "../../../imports/index.ts";
import { BLOCK } from "../names.ts";
import { report, type Origin } from "./origin.ts";
import type { Platform } from "../objects/platform.ts";
import { platformOf, platforms } from "../objects/platforms.ts";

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

/** Whether the Infrastructure says in so many words that there is nothing to deploy. */
export function wantsNoController(infrastructure: Infrastructure | undefined): boolean {
  return typesWithoutController.includes(infrastructure?.platformStatus.type ?? "");
}

/** Checks what neither our schema nor the CRD does. */
export function checkInfrastructure(infrastructure: Infrastructure, origin: Origin, findings: Findings): void {
  const say = (severity: "error" | "warn", field: FieldPath, text: string): void => {
    if (origin.source) report(findings, severity, origin, `${field.join(".")} ${text}`);
    else findings[severity]([...origin.path, ...field], text);
  };
  const { name, platformStatus } = infrastructure;
  const { type, azure, vsphere } = platformStatus;
  const platform = platformFor(infrastructure);

  if (!platform && !wantsNoController(infrastructure)) {
    const types = [...new Set(platforms.map((each) => each.type))];
    const meant = [...types, ...typesWithoutController].find((known) => known.toLowerCase() === type.toLowerCase());
    if (meant) say("error", ["platformStatus", "type"], `must be spelled ${meant}`);
    else say("warn", ["platformStatus", "type"], `is none of ${types.join(", ")}, so nothing is deployed`);
  }
  // The kubelet puts the name into the container's shell script.
  if (platform?.needs.includes("infrastructureName") && !/^[A-Za-z0-9][\w.-]*$/.test(name ?? "")) {
    const fault = name ? "may hold only letters, digits, '-', '_' and '.'" : `is required on ${type}`;
    say("error", [origin.source ? "infrastructureName" : "name"], fault);
  }
  if (type === "Azure" && azure?.cloudName && !azureClouds.includes(azure.cloudName)) {
    say("error", ["platformStatus", "azure", "cloudName"], `must be one of ${azureClouds.join(", ")}`);
  }
  for (const list of ["apiServerInternalIPs", "ingressIPs"] as const) {
    for (const [index, address] of (vsphere?.[list] ?? []).entries()) {
      if (!isIP(address)) say("error", ["platformStatus", "vsphere", list, index], "must be an IP address");
    }
  }
}

/** Reports imported credentials that the platform has no use for, or that lack a key. */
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
