// The table of the nine platform variants.
import { accountSubject, binding, boundRole, READ, rule } from "../../../manifests/index.ts";
import { transformAWS } from "../cloud-config/aws.ts";
import { transformAzure, transformAzureStack } from "../cloud-config/azure.ts";
import { transformOpenStack } from "../cloud-config/openstack.ts";
import { checkedIni, checkedJson } from "../cloud-config/transformation.ts";
import { transformVSphere } from "../cloud-config/vsphere.ts";
import { CLOUD_CONFIG_KEY, CONTROLLER_ACCOUNT, ENDPOINTS_KEY } from "../names.ts";
import type { Deployable, Environment, Injector, Mounts, Platform } from "./platform.ts";
import { fixedLoadBalancerType, idleTimeoutRange, knownNetworkTier, ownNodeOnly } from "./policies.ts";
import { controlPlaneTolerations } from "./tolerations.ts";

const loopback = "--bind-address=127.0.0.1";
const configFlag = "--cloud-config=$(CLOUD_CONFIG)";
const configDirectory = "/etc/kubernetes-cloud-config";
const configVariable = { CLOUD_CONFIG: `${configDirectory}/cloud.conf` };
const configOnly = { [CLOUD_CONFIG_KEY]: "cloud.conf" };
const host: Mounts = { "host-etc-kube": "/etc/kubernetes" };
const boundToken: Mounts = { "bound-sa-token": "/var/run/secrets/openshift/serviceaccount" };
const small = { cpu: "200m", memory: "50Mi" };
const large = { cpu: "200m", memory: "128Mi" };

/**
 * The feature gates that Kubernetes' controller-manager library knows. With any other gate, the provider would not
 * start.
 */
const libraryGates = [
  "CloudControllerManagerWatchBasedRoutesReconciliation",
  "CloudControllerManagerWebhook",
  "ControllerManagerReleaseLeaderElectionLockOnExit",
];

function gatesFlag(enabled: ReadonlySet<string>): string {
  return `--feature-gates=${libraryGates.flatMap((gate) => (enabled.has(gate) ? `${gate}=true` : [])).join(",")}`;
}

/** A ServiceAccount in `kube-system`, where the provider's controllers get their identities. */
const system = (account: string) => [accountSubject("kube-system", account)];

const aws: Platform = {
  type: "AWS",
  prefix: "aws",
  provider: "aws",
  requests: small,
  transform: transformAWS,
  configFiles: configOnly,
  prefersManagedConfig: true,
  needs: ["featureGates"],
  deploys: () => ({
    flags: [configFlag, "-v=2"],
    env: configVariable,
    mounts: { ...host, "cloud-conf": configDirectory },
    policies: [fixedLoadBalancerType()],
  }),
};

const azureLocker = boundRole(
  { name: "azure-cloud-provider", namespace: "kube-system" },
  [
    rule("coordination.k8s.io", ["leases"], ["get", "list", "update"], ["aks-managed-resource-locker"]),
    rule("coordination.k8s.io", ["leases"], ["create"]),
  ],
  system("azure-cloud-provider"),
  "azure-cloud-provider:azure-cloud-provider",
);

const azureInjector: Injector = {
  source: "cloud-conf",
  input: "/etc/cloud-config",
  output: "/etc/merged-cloud-config",
  flags: ["--disable-identity-extension-auth", "--enable-azure-workload-identity=true"],
  copiesApiServerUrl: true,
};

const azure: Platform = {
  type: "Azure",
  prefix: "azure",
  provider: "azure",
  requests: small,
  transform: transformAzure,
  configFiles: configOnly,
  prefersManagedConfig: true,
  credentials: { name: "azure-cloud-credentials" },
  needs: ["infrastructureName"],
  deploys: ({ namespace }) => ({
    flags: [configFlag, "--v=3", "--concurrent-service-syncs=10", "--controllers=*,-cloud-node", loopback],
    env: configVariable,
    mounts: { ...host, ...boundToken, "merged-cloud-config": configDirectory, credentials: "/etc/azure/credentials" },
    injector: azureInjector,
    nodeManager: {
      flags: ["--enable-deprecated-beta-topology-labels"],
      mounts: { "merged-cloud-config": "/etc/kubernetes", ...boundToken },
      injector: { ...azureInjector, source: "host-etc-kube" },
    },
    grants: [
      azureLocker,
      boundRole(
        { name: "azure-cloud-controller-manager" },
        [rule("discovery.k8s.io", ["endpointslices"], READ)],
        [accountSubject(namespace, CONTROLLER_ACCOUNT)],
        "cloud-controller-manager:azure-cloud-controller-manager",
      ),
    ],
    policies: [ownNodeOnly(namespace), idleTimeoutRange()],
  }),
};

const azureStackFiles = {
  env: {
    CLOUD_CONFIG: "/etc/cloud-config/cloud.conf",
    AZURE_ENVIRONMENT_FILEPATH: "/etc/cloud-config-original/endpoints.conf",
  },
  mounts: { ...host, "cloud-conf": "/etc/cloud-config-original", "merged-cloud-config": "/etc/cloud-config" },
  injector: { source: "cloud-conf", input: "/tmp/cloud-config", output: "/tmp/merged-cloud-config" },
} as const;

const azureStack: Platform = {
  ...azure,
  transform: transformAzureStack,
  configFiles: { ...configOnly, [ENDPOINTS_KEY]: "endpoints.conf" },
  deploys: () => ({
    ...azureStackFiles,
    flags: [configFlag, "--v=6", "--controllers=*,-cloud-node", loopback],
    nodeManager: { ...azureStackFiles, flags: ["--use-instance-metadata=false", configFlag, "--v=6"] },
    grants: [azureLocker],
  }),
};

const gcp: Platform = {
  type: "GCP",
  prefix: "gcp",
  provider: "gce",
  requests: large,
  transform: checkedIni,
  configFiles: configOnly,
  credentials: { name: "gcp-ccm-cloud-credentials", keys: ["service_account.json"] },
  needs: ["infrastructureName"],
  deploys: () => ({
    flags: [configFlag, "--v=3", "--concurrent-service-syncs=10", "--controllers=*,-nodeipam", loopback],
    env: { ...configVariable, GOOGLE_APPLICATION_CREDENTIALS: "/etc/cloud-sa/service_account.json" },
    mounts: { ...host, "cloud-conf": configDirectory, credentials: "/etc/cloud-sa" },
    grants: boundRole(
      { name: "gcp-cloud-controller-manager" },
      [rule("", ["events"], ["create", "patch", "update"]), rule("", ["services/status"], ["patch", "update"])],
      system("cloud-provider"),
      "gcp-cloud-controller-manager:cloud-provider",
    ),
    policies: [knownNetworkTier()],
  }),
};

function ibmDeployable(env: Environment, probeHost?: string): Deployable {
  return {
    flags: ["--cloud-config=/etc/ibm/cloud.conf", "--profiling=false", "--v=2", ...(probeHost ? [loopback] : [])],
    env: { VPCCTL_CLOUD_CONFIG: "/etc/ibm/cloud.conf", ...env },
    mounts: { ...host, "cloud-conf": "/etc/ibm", credentials: "/etc/vpc" },
    terminationGracePeriodSeconds: 90,
    livenessProbe: {
      httpGet: { ...(probeHost && { host: probeHost }), path: "/healthz", port: 10258, scheme: "HTTPS" },
      initialDelaySeconds: 300,
      timeoutSeconds: 160,
    },
  };
}

const ibm: Platform = {
  type: "IBMCloud",
  prefix: "ibm",
  provider: "ibm",
  requests: { cpu: "75m", memory: "60Mi" },
  transform: checkedIni,
  credentials: { name: "ibm-cloud-credentials" },
  needs: [],
  deploys: () => ibmDeployable({ VPCCTL_PUBLIC_ENDPOINT: "false" }, "127.0.0.1"),
};

const powerVS: Platform = {
  ...ibm,
  type: "PowerVS",
  prefix: "powervs",
  binary: "/bin/ibm-cloud-controller-manager",
  deploys: () => ibmDeployable({ ENABLE_VPC_PUBLIC_ENDPOINT: "true" }),
};

const openStack: Platform = {
  type: "OpenStack",
  prefix: "openstack",
  provider: "openstack",
  binary: "/usr/bin/openstack-cloud-controller-manager",
  requests: small,
  transform: transformOpenStack,
  configFiles: configOnly,
  credentials: { name: "openstack-cloud-credentials", keys: ["clouds.yaml"], onlyThoseKeys: true },
  needs: ["infrastructureName", "featureGates"],
  deploys: ({ featureGates }) => ({
    flags: [configFlag, "--v=1", gatesFlag(featureGates), loopback],
    env: { CLOUD_CONFIG: "/etc/openstack/config/cloud.conf" },
    mounts: { ...host, "cloud-conf": "/etc/openstack/config", credentials: "/etc/openstack/secret" },
    tolerations: [{ key: "CriticalAddonsOnly", operator: "Exists" }, ...controlPlaneTolerations],
    systemAccounts: [CONTROLLER_ACCOUNT],
    grants: boundRole(
      { name: "openstack-cloud-controller-manager" },
      [rule("", ["services"], ["patch"]), rule("", ["events"], ["create", "patch"])],
      system(CONTROLLER_ACCOUNT),
    ),
  }),
};

const vSphere: Platform = {
  type: "VSphere",
  prefix: "vsphere",
  provider: "vsphere",
  requests: large,
  transform: transformVSphere,
  configFiles: configOnly,
  publishesConfig: { gate: "VSphereMultiVCenterDay2", emptySource: "global: {}\nvcenter: {}\n" },
  credentials: { name: "vsphere-cloud-credentials", optionalVolume: true },
  needs: ["infrastructureName", "featureGates", "serviceNetwork"],
  deploys({ namespace, featureGates }) {
    const own = "vsphere-cloud-controller-manager";
    const nodes = [rule("", ["nodes"], ["update"]), rule("", ["nodes/status"], ["patch"])];
    const name = `${own}:${CONTROLLER_ACCOUNT}`;
    const mixedNodes = featureGates.has("VSphereMixedNodeEnv");
    const nodeLabels = mixedNodes ? ['--node-labels="$(ADDITIONAL_NODE_LABELS)"'] : [];
    return {
      flags: [configFlag, "--v=3", "--controllers=*", gatesFlag(featureGates), loopback, ...nodeLabels],
      env: {
        ...configVariable,
        VSPHERE_SECRET_NAMESPACE: namespace,
        VSPHERE_SECRET_NAME: "vsphere-cloud-credentials",
        ENABLE_ALPHA_DUAL_STACK: "true",
        ADDITIONAL_NODE_LABELS: mixedNodes ? "node.openshift.io/platform-type=vsphere" : "",
      },
      mounts: { ...host, "cloud-conf": configDirectory },
      grants: [
        boundRole({ name: own, namespace }, [rule("", ["secrets"], READ)], system(own), `${own}:${own}`),
        boundRole({ name: own }, nodes, system(own), `${own}:${own}`),
        binding({ name, namespace }, { kind: "Role", name: CONTROLLER_ACCOUNT }, system(own)),
        binding({ name }, { kind: "ClusterRole", name: CONTROLLER_ACCOUNT }, system(own)),
      ],
    };
  },
};

const nutanix: Platform = {
  type: "Nutanix",
  prefix: "nutanix",
  provider: "nutanix",
  requests: large,
  transform: checkedJson,
  configFiles: { [CLOUD_CONFIG_KEY]: "nutanix_config.json" },
  credentials: { name: "nutanix-credentials" },
  needs: ["infrastructureName"],
  deploys({ namespace }) {
    const own = "nutanix-cloud-controller-manager";
    const provider = system("cloud-provider-nutanix");
    return {
      flags: ["--cloud-config=/etc/cloud/nutanix_config.json", "--v=3", "--controllers=*"],
      env: {
        NUTANIX_SECRET_NAMESPACE: namespace,
        NUTANIX_SECRET_NAME: "nutanix-credentials",
        POD_NAMESPACE: { fieldRef: { fieldPath: "metadata.namespace" } },
      },
      mounts: { ...host, "cloud-conf": "/etc/cloud" },
      grants: [
        boundRole({ name: own, namespace }, [rule("", ["secrets", "configmaps"], READ)], provider, `${own}:${own}`),
        boundRole({ name: own }, [rule("", ["nodes"], [...READ, "patch"])], provider, `${own}:${own}`),
      ],
    };
  },
};

export const platforms: readonly Platform[] = [aws, azure, azureStack, gcp, ibm, powerVS, openStack, vSphere, nutanix];

/** Undefined if Groundwork deploys no controller on the platform, such as `None`, `External` or `BareMetal`. */
export function platformOf(type: string, azureCloudName?: string): Platform | undefined {
  if (type === azure.type && azureCloudName === "AzureStackCloud") return azureStack;
  return platforms.find((platform) => platform.type === type);
}
