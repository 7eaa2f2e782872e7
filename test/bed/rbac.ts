// An API server authorizes from caches, which take a moment to hold a new role or binding.
import { eventually } from "./eventually.ts";

const apiGroup = "rbac.authorization.k8s.io";

/** Waits until a binding's first subject may do what the first rule of its role allows. */
export async function inEffect(cluster, { metadata: { namespace }, roleRef: { kind, name }, subjects: [subject] }) {
  const { rules } = await cluster.get(kind, kind === "Role" ? `${namespace}/${name}` : name);
  const rule = rules?.find(({ resources }) => resources);
  if (!rule) return;
  const [resource, subresource] = rule.resources[0].split("/");
  const what = { group: rule.apiGroups[0], resource, subresource, namespace, name: rule.resourceNames?.[0] };
  const spec = {
    user:
      subject.kind === "ServiceAccount" ? `system:serviceaccount:${subject.namespace}:${subject.name}` : subject.name,
    resourceAttributes: { verb: rule.verbs[0], ...what },
  };
  const reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
  await eventually(async () => (await cluster.request("POST", reviews, { spec })).status.allowed);
}

/** Gives a user these rules, in one namespace or in the whole cluster, and waits until they are in effect. */
export async function grant(cluster, user, rules, namespace) {
  const kind = namespace ? "Role" : "ClusterRole";
  const common = { apiVersion: `${apiGroup}/v1`, metadata: { name: user, namespace } };
  await cluster.apply({ ...common, kind, rules });
  const subjects = [{ apiGroup, kind: "User", name: user }];
  const roleRef = { apiGroup, kind, name: user };
  await inEffect(cluster, await cluster.apply({ ...common, kind: `${kind}Binding`, roleRef, subjects }));
}
