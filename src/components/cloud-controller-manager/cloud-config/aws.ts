import { formatIni, isPlainSection, mergeSections, parseIni, readValues, sameName } from "../../../imports/index.ts";
import type { IniEntry, IniSection, Values, ValueType, Warn } from "../../../imports/index.ts";
import type { TransformContext } from "./transformation.ts";

/** The keys are written in this order. */
const globalKeys: Record<string, ValueType> = {
  Zone: "text",
  Region: "text",
  VPC: "text",
  SubnetID: "text",
  RouteTableID: "text",
  RoleARN: "text",
  SourceARN: "text",
  KubernetesClusterTag: "text",
  KubernetesClusterID: "text",
  DisableSecurityGroupIngress: "flag",
  ElbSecurityGroup: "text",
  NodeIPFamilies: "repeated",
  ClusterServiceLoadBalancerHealthProbeMode: "text",
  ClusterServiceSharedLoadBalancerHealthProbePort: "number",
  ClusterServiceSharedLoadBalancerHealthProbePath: "text",
  SupportedTopologyInstanceTypePattern: "text",
  NLBSecurityGroupMode: "text",
};

const overrideKeys: Record<string, ValueType> = {
  Service: "text",
  Region: "text",
  URL: "text",
  SigningRegion: "text",
  SigningMethod: "text",
  SigningName: "text",
};

/** Keeps the keys that the AWS provider knows, and adds OpenShift's defaults. */
export function transformAWS(text: string, { featureGates, warn }: TransformContext): string {
  let global: Values = {};
  const overrides: IniSection[] = [];
  for (const section of mergeSections(parseIni(text))) {
    if (isPlainSection(section, "Global")) global = readValues(section, globalKeys, warn);
    else if (sameName(section.name, "ServiceOverride")) overrides.push(serviceOverride(section, warn));
    else warn("this section is not supported and is dropped", section.line);
  }

  global.DisableSecurityGroupIngress ??= false;
  global.ClusterServiceSharedLoadBalancerHealthProbePort ??= 0;
  global.ClusterServiceLoadBalancerHealthProbeMode ||= "Shared";
  if (featureGates.has("AWSServiceLBNetworkSecurityGroup")) global.NLBSecurityGroupMode = "Managed";

  overrides.sort((one, other) => ((one.subsection ?? "") < (other.subsection ?? "") ? -1 : 1));
  return formatIni([{ name: "Global", entries: entriesOf(global, globalKeys) }, ...overrides]);
}

function serviceOverride(section: IniSection, warn: Warn): IniSection {
  const values = readValues(section, overrideKeys, warn);
  const missing = ["Service", "Region", "URL", "SigningRegion"].filter((key) => !values[key]);
  if (missing.length > 0) warn(`the AWS provider expects ${missing.join(", ")} in this override`, section.line);
  return { name: "ServiceOverride", subsection: section.subsection, entries: entriesOf(values, overrideKeys) };
}

function entriesOf(values: Values, keys: Record<string, ValueType>): IniEntry[] {
  return Object.keys(keys)
    .flatMap((key) => [values[key] ?? ""].flat().map((value) => ({ key, value: String(value) })))
    .filter(({ value }) => value !== "");
}
