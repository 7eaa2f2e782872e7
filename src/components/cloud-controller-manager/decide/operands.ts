import type { KubeObject } from "../../../kube/index.ts";
import { namespaceObject, proxyEnv, type ConfigMap } from "../../../manifests/index.ts";
import type { Desired } from "../../../operation/index.ts";
import { CLOUD_CONFIG_MAP, OpenshiftManagedConfigNamespace, TRUST_BUNDLE_MAP } from "../names.ts";
import type { Mountable } from "../objects/hashes.ts";
import { policyBinding, policyObject } from "../objects/policies.ts";
import { accessObjects } from "../objects/rbac.ts";
import { controllerService, defaultDeny, disruptionBudget, operandNamespace } from "../objects/surroundings.ts";
import { workloadsOf, type Workload } from "../objects/workloads.ts";
import type { Inputs } from "../observe/index.ts";
import type { Settings } from "../settings/index.ts";
import type { CredentialsPlan } from "./credentials.ts";

export interface Configuration {
  cloudConfig: ConfigMap;
  /** The copy of the cloud config for other operators. */
  published: ConfigMap | undefined;
  trustBundle: ConfigMap;
}

/** The objects of a platform, in the order in which they are applied. */
export interface Operands {
  namespaces: Desired[];
  foundations: Desired[];
  dependants: Desired[];
  workloads: Workload[];
  mountable: Mountable;
}

export function operandsOf(
  { cluster, namespace, images, nodeSelector }: Settings,
  { platform, infrastructure, featureGates, tls, proxy }: Inputs,
  { cloudConfig, published, trustBundle }: Configuration,
  credentials: CredentialsPlan,
): Operands {
  const place = (objects: (KubeObject | undefined)[], handling?: Omit<Desired, "cluster" | "object">): Desired[] =>
    objects.flatMap((object) => (object ? { cluster, object, ...handling } : []));
  const deployable = platform.deploys({ namespace, featureGates });
  const { policies = [] } = deployable;
  const { accountsAndRoles, bindings } = accessObjects(namespace, deployable);
  const isSingleReplica = infrastructure.topology === "SingleReplica";
  return {
    namespaces: [
      ...place([operandNamespace(namespace)], { ownership: "kept" }),
      ...place([published && namespaceObject(OpenshiftManagedConfigNamespace)], { ownership: "created" }),
    ],
    foundations: [
      ...place([cloudConfig], { sensitive: true }),
      // Other operators depend on this copy, so `delete` keeps it.
      ...place([published], { sensitive: true, ownership: "kept" }),
      ...place([
        trustBundle,
        credentials.secret,
        defaultDeny(namespace),
        ...accountsAndRoles,
        ...policies.map(policyObject),
      ]),
    ],
    dependants: place([
      ...bindings,
      ...policies.map(policyBinding),
      controllerService(platform, namespace),
      isSingleReplica ? undefined : disruptionBudget(platform, namespace),
    ]),
    workloads: workloadsOf({
      platform,
      deployable,
      namespace,
      infrastructureName: infrastructure.name ?? "",
      replicas: isSingleReplica ? 1 : 2,
      nodeSelector,
      images,
      tls,
      proxyVariables: proxyEnv(proxy),
    }),
    mountable: { [CLOUD_CONFIG_MAP]: cloudConfig, [TRUST_BUNDLE_MAP]: trustBundle, ...credentials.mountable },
  };
}
