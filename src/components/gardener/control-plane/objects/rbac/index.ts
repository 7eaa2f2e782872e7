import {
  BOOTSTRAPPER_ROLE,
  CORE_GROUP,
  GARDEN_ROLE_LABEL,
  GARDENER_INFO,
  PUBLIC_NAMESPACE,
} from "../../../../../gardener-api/index.ts";
import type { KubeObject, ObjectMeta } from "../../../../../kube/index.ts";
import {
  binding,
  boundRole,
  groupSubject,
  READ,
  role,
  rule,
  userSubject,
  type Labels,
  type Rule,
} from "../../../../../manifests/index.ts";
import type { Desired } from "../../../../../operation/index.ts";
import { SEEDS_ROLE } from "../../../common/names.ts";
import { RBAC_GROUP } from "../../api-groups.ts";
import type { Material } from "../../material.ts";
import { inGarden } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { ADOPTED_SETTING } from "../../names.ts";
import { deployedRoles } from "../../programs/index.ts";
import { programRbac } from "./programs.ts";
import * as rules from "./user-rules.ts";

/** All roles and bindings in the garden. One role and its binding are in `gardener-system-public`. */
export function rbac(
  settings: ControlPlaneSettings,
  material: Pick<Material, "admissionController" | "subjects">,
): Desired[] {
  const plain = [
    ...deployedRoles(settings, material).flatMap((program) => programRbac(settings, material, program)),
    ...gardenletRbac(settings),
    ...everyonesRbac(settings),
    ...aggregatedParts(settings),
  ];
  return [
    ...plain.map((object) => inGarden(settings, object)),
    ...aggregates().map((object) => inGarden(settings, object, { leave: ["rules"] })),
  ];
}

function system(name: string, labels: Labels = {}): ObjectMeta {
  return { name: `gardener.cloud:system:${name}`, labels: { app: "gardener", ...labels } };
}

function gardenletRbac({ imports, adopted }: ControlPlaneSettings): KubeObject[] {
  const requests = "certificatesigningrequests";
  const mark = adopted?.seedAuthorizer && { annotations: { [ADOPTED_SETTING]: "seedAuthorizer" } };
  const bootstrap = boundRole(
    { name: BOOTSTRAPPER_ROLE, labels: { app: "gardener" }, ...mark },
    [
      rule("certificates.k8s.io", [requests], ["create", "get"]),
      rule("certificates.k8s.io", [`${requests}/seedclient`, `${requests}/shootclient`], ["create"]),
    ],
    [groupSubject("system:bootstrappers")],
  );
  return imports.rbac.seedAuthorizer.enabled ? bootstrap : [...bootstrap, ...blanketRights()];
}

/** The role and the binding that let every gardenlet do everything. */
export function blanketRights(): KubeObject[] {
  const metadata = { name: SEEDS_ROLE, labels: { app: "gardener" } };
  return boundRole(metadata, [rule("*", ["*"], ["*"])], [groupSubject(SEEDS_ROLE)]);
}

function everyonesRbac({ version }: ControlPlaneSettings): KubeObject[] {
  const grant = (metadata: ObjectMeta, granted: Rule[]) =>
    boundRole(metadata, granted, [groupSubject("system:authenticated")]);
  return [
    ...grant(system("read-global-resources"), rules.globalReadRules(version)),
    ...grant(system("user-auth"), [
      rule("authentication.k8s.io", ["tokenreviews"], ["create"]),
      rule("authorization.k8s.io", ["selfsubjectaccessreviews"], ["create"]),
    ]),
    ...grant({ ...system("read-cluster-identity-configmap"), namespace: "kube-system" }, [
      rule("", ["configmaps"], READ, ["cluster-identity"]),
    ]),
    ...grant({ ...system("read-gardener-system-public"), namespace: PUBLIC_NAMESPACE }, [
      rule("", ["configmaps"], READ, [GARDENER_INFO.name, "kube-root-ca.crt"]),
    ]),
    // Each landscape decides who may create projects, so this role has no binding.
    role(system("project-creation"), [rule(CORE_GROUP, ["projects"], ["create"])]),
  ];
}

const gardenRole = (name: string): Labels => ({ [GARDEN_ROLE_LABEL]: name });
const aggregateTo = (name: string): Labels => ({ [`rbac.gardener.cloud/aggregate-to-${name}`]: "true" });

function aggregatedParts({ version }: ControlPlaneSettings): KubeObject[] {
  const named = (name: string) => ({
    name: `gardener.cloud:${name}`,
    labels: { app: "gardener", ...gardenRole(name) },
  });
  const admin = named("admin");
  const part = (name: string) => system(`${name}-aggregation`, aggregateTo(name));
  return [
    role(admin, rules.adminRules(version)),
    binding({ name: admin.name, labels: { app: "gardener" } }, { kind: "ClusterRole", name: admin.name }, [
      userSubject("system:kube-aggregator"),
    ]),
    role(named("viewer"), rules.viewerRules(version)),
    role(part("project-member"), rules.projectMemberRules(version)),
    role(part("project-viewer"), rules.projectViewerRules(version)),
    role(part("project-serviceaccountmanager"), rules.accountManagerRules()),
  ];
}

/** Kubernetes fills in their rules. */
function aggregates(): KubeObject[] {
  const aggregate = (name: string, selectors: Labels[]) => ({
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: "ClusterRole",
    metadata: system(name, gardenRole(name)),
    aggregationRule: { clusterRoleSelectors: selectors.map((matchLabels) => ({ matchLabels })) },
  });
  return [
    aggregate("administrators", ["admin", "project-member", "project-serviceaccountmanager"].map(gardenRole)),
    aggregate("viewers", ["viewer", "project-viewer"].map(gardenRole)),
    ...["project-member", "project-viewer", "project-serviceaccountmanager"].map((name) =>
      aggregate(name, [aggregateTo(name)]),
    ),
  ];
}
