import { DocumentError, parseJsonObject, sameName, type JsonMember } from "../../../imports/index.ts";
import type { TransformContext } from "./transformation.ts";

/** The provider's keys that do not take text. A value of another type would stop it from starting. */
const typedKeys = {
  boolean: [
    /^use(InstanceMetadata|ManagedIdentityExtension|FederatedWorkloadIdentityExtension)$/i,
    /^disable(AvailabilitySetNodes|OutboundSNAT|APICallCache|AzureStackCloud)$/i,
    /^enable(VmssFlexNodes|MigrateToIPBasedBackendPoolAPI|IPTagMutationForExistingPublicIP|MinimumRetryAfter)$/i,
    /^(cloudProvider(Backoff|RateLimit)|excludeMasterFromStandardLB|listVmssVirtualMachinesWithoutInstanceView)$/i,
  ],
  number: [
    /InSeconds$/i,
    /^cloudProvider(Backoff(Exponent|Jitter|Retries|Duration)|RateLimit(QPS|Bucket)(Write)?)$/i,
    /^(maximumLoadBalancerRuleCount|putVMSSVMBatchSize|clusterServiceSharedLoadBalancerHealthProbePort)$/i,
  ],
};

/** Sets the Infrastructure's cloud, the default `vmType` and the shared health probe. Keeps all other keys. */
export async function transformAzure(text: string, { azureCloudName }: TransformContext): Promise<string> {
  const members = await readMembers(text);
  const cloud = azureCloudName || "AzurePublicCloud";
  const given = textMember(members, "cloud");
  if (given && !sameName(given.value, cloud)) {
    throw new DocumentError(`"cloud" conflicts with the infrastructure; remove it or set ${cloud}`, given.line);
  }
  return formatWith(members, { cloud, vmType: vmType(members), clusterServiceLoadBalancerHealthProbeMode: "shared" });
}

/** Sets only the default `vmType`. */
export async function transformAzureStack(text: string): Promise<string> {
  const members = await readMembers(text);
  return formatWith(members, { vmType: vmType(members) });
}

async function readMembers(text: string): Promise<JsonMember[]> {
  if (text.trim() === "") throw new DocumentError("is empty; this platform needs a JSON object");
  const members = await parseJsonObject(text);
  for (const { key, value, line } of members) {
    const [type] = Object.entries(typedKeys).find(([, keys]) => keys.some((pattern) => pattern.test(key))) ?? [];
    if (type && value !== null && typeof value !== type) throw new DocumentError(`must be an unquoted ${type}`, line);
  }
  return members;
}

// The provider's own default is scale sets, which OpenShift does not use.
function vmType(members: readonly JsonMember[]): string {
  return textMember(members, "vmType")?.value ?? "standard";
}

/** Reads a key as Go does: letter case is ignored, the last duplicate wins, and empty or null means unset. */
function textMember(members: readonly JsonMember[], key: string): { value: string; line: number } | undefined {
  const member = members.findLast((candidate) => sameName(candidate.key, key) && candidate.value !== null);
  if (!member || member.value === "") return undefined;
  if (typeof member.value !== "string") throw new DocumentError(`"${key}" must be a string`, member.line);
  return { value: member.value, line: member.line };
}

/** Sorts the keys, so that reordering a config restarts no pod. */
function formatWith(members: readonly JsonMember[], fixed: Record<string, string>): string {
  const all = [...members, ...Object.entries(fixed).map(([key, value]) => ({ key, value }))];
  const lastOfEach = new Map(all.map((member) => [member.key.toLowerCase(), member]));
  const sorted = [...lastOfEach.values()].sort((one, other) => (one.key < other.key ? -1 : 1));
  return JSON.stringify(Object.fromEntries(sorted.map(({ key, value }) => [key, value])));
}
