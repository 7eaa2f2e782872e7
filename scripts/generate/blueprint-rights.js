// The permissions of the blueprints' deletion Job in the runtime cluster.
import { readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import { inlinedSchema, schemaFile } from "../../schemas/source.js";

const RBAC = "rbac.authorization.k8s.io";
const rule = (verbs, group, resources, resourceNames) => ({
  apiGroups: [group],
  resources,
  ...(resourceNames && { resourceNames }),
  verbs,
});
const removing = (...what) => rule(["get", "list", "watch", "delete"], ...what);
const followingPods = rule(["list", "watch"], "", ["pods"]);
const roles = removing(RBAC, ["roles", "rolebindings"]);
const workloads = [
  removing("", ["configmaps", "secrets", "services", "serviceaccounts"]),
  removing("apps", ["deployments"]),
  removing("policy", ["poddisruptionbudgets"]),
  followingPods,
];

function stateAndLease(component) {
  const name = [`groundwork-${component}`];
  return [
    rule(["get"], "", ["namespaces"]),
    rule(["get", "update", "delete"], "", ["secrets"], name),
    rule(["create"], "coordination.k8s.io", ["leases"]),
    rule(["get", "list", "watch", "update", "delete"], "coordination.k8s.io", ["leases"], name),
  ];
}

/** The roles in an example file, without the permissions that only `reconcile` needs. */
function fromExample(file) {
  const onlyRead = ["namespaces", "configmaps", "pods", "leases", "seeds", "shoots"];
  const needed = ({ verbs, resources }) =>
    verbs.includes("delete") || verbs.includes("update") || resources.some((name) => onlyRead.includes(name));
  const narrowed = ({ verbs, ...rest }) => {
    const kept = ["get", "list", "watch", "update", "delete", ...(rest.resources.includes("leases") ? ["create"] : [])];
    return { ...rest, verbs: verbs.filter((verb) => kept.includes(verb)) };
  };
  return loadAll(readFileSync(new URL(`../../examples/kubernetes/${file}`, import.meta.url), "utf8"))
    .filter(({ rules }) => rules)
    .map(({ metadata: { namespace }, rules }) => ({
      namespace: namespace && { fields: [], otherwise: namespace },
      rules: rules.filter(needed).map(narrowed),
    }));
}

/**
 * A namespace that comes from the imports: the first of these fields that is set, or else the default of the last
 * field.
 */
function imported(component, ...fields) {
  const schema = inlinedSchema(schemaFile(component, "imports"));
  const last = fields.at(-1).split(".");
  return { fields, otherwise: last.reduce(({ properties }, name) => properties[name], schema).default ?? "" };
}

/** A grant in the state's namespace, for the state, the Lease and the given rules. */
const stateGrant = (component, namespace, rules) => ({ namespace, rules: [...stateAndLease(component), ...rules] });

const deployedWorkloads = ["etcd-main", "kube-apiserver", "kube-controller-manager"].map(
  (name) => `virtual-garden-${name}`,
);

const GARDEN = { fields: [], otherwise: "garden" };

const RIGHTS = {
  gardener: () => [
    ...fromExample("runtime-rbac.yaml").toSorted((a, b) => Number(!a.namespace) - Number(!b.namespace)),
    {
      namespace: GARDEN,
      rules: [
        removing("apps", ["deployments", "statefulsets"], deployedWorkloads),
        removing("batch", ["cronjobs"]),
        removing("networking.k8s.io", ["networkpolicies"]),
        rule(["get", "create"], "", ["pods/portforward"]),
      ],
    },
    { rules: [removing("scheduling.k8s.io", ["priorityclasses"], ["gardener-controlplane-jobs"])] },
    ...fromExample("garden-rbac.yaml").map((grant) => ({ ...grant, unless: ["virtualGarden.enabled", "true"] })),
  ],
  // The contents can be of any kind. The gardenlet's deletion check reads about seventy kinds.
  "garden-contents": (name) => [
    stateGrant(name, GARDEN, []),
    { rules: [removing("*", ["*"]), rule(["patch"], "", ["namespaces"])] },
  ],
  gardenlet: (name) => [
    stateGrant(name, GARDEN, [
      ...workloads,
      roles,
      removing("networking.k8s.io", ["networkpolicies"]),
      rule(["patch"], "apps", ["deployments"], [name]),
    ]),
    {
      rules: [
        rule(["get", "list"], "*", ["*"]),
        removing(RBAC, ["clusterroles", "clusterrolebindings"]),
        removing("scheduling.k8s.io", ["priorityclasses"]),
      ],
    },
  ],
  "operating-system-manager": (name) => [
    stateGrant(name, imported(name, "operatingSystemManager.namespace"), workloads),
  ],
  "hosted-cluster-config-operator": (name) => [
    stateGrant(name, imported(name, "hostedClusterConfigOperator.hostedControlPlane.namespace"), [
      ...workloads,
      roles,
      removing("monitoring.coreos.com", ["podmonitors"], [name]),
      removing("hypershift.openshift.io", ["controlplanecomponents"], [name]),
    ]),
  ],
  "cluster-proxy": (name) => [
    stateGrant(name, imported(name, "clusterProxy.namespace"), [...workloads, roles]),
    {
      rules: [
        rule(["get"], "", ["namespaces"], ["kube-system"]),
        rule(["list"], "apps", ["deployments"], ["cluster-proxy-addon-manager"]),
        removing("proxy.open-cluster-management.io", ["managedproxyconfigurations", "managedproxyserviceresolvers"]),
      ],
    },
  ],
  "cloud-controller-manager": (name) => {
    const own = "cloudControllerManager.namespace";
    const unless = ["cloudControllerManager.cluster", "hosted"];
    const further = [removing("apps", ["daemonsets"]), removing("networking.k8s.io", ["networkpolicies"])];
    const clusterWide = [
      rule(["get"], "apps", ["deployments"], ["cluster-cloud-controller-manager-operator"]),
      removing(RBAC, ["clusterroles", "clusterrolebindings"]),
      removing("admissionregistration.k8s.io", ["validatingadmissionpolicies", "validatingadmissionpolicybindings"]),
      removing("config.openshift.io", ["clusteroperators"], [name]),
    ];
    return [
      stateGrant(name, imported(name, "cloudControllerManager.stateNamespace", own), []),
      { unless, namespace: imported(name, own), rules: [...workloads, roles, ...further] },
      {
        unless,
        namespace: { fields: [], otherwise: "kube-system" },
        rules: [removing("", ["serviceaccounts"]), roles],
      },
      { unless, rules: clusterWide },
    ];
  },
};

/**
 * Returns a list of grants. The first is in the namespace of the state. A grant has `rules`, and a `namespace` unless
 * it is cluster-wide. With `unless: [field, text]`, it is left out if that import has that value, because its objects
 * are then in another cluster.
 */
export function deletionRights(component) {
  if (!RIGHTS[component]) throw new Error(`${import.meta.filename} does not say what deleting ${component} needs`);
  return RIGHTS[component](component);
}
