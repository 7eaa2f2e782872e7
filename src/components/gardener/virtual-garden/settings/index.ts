import type { Imports } from "../../../../../schemas/gardener/types.ts";
import { checkPlacement, type Input } from "../../../../imports/index.ts";
import { at } from "../names.ts";
import { readEtcd } from "./etcd.ts";
import { readKubernetes } from "./kubernetes.ts";
import type { GardenSettings } from "./model.ts";

export { imageAt } from "./images.ts";
export type * from "./model.ts";

export function isVirtual({ virtualGarden: { enabled, etcd, kubeAPIServer } }: Imports): boolean {
  return enabled ?? (etcd ?? kubeAPIServer) !== undefined;
}

function checkContradictions({ imports, findings }: Input<Imports>): void {
  const { virtualGarden: given, rbac } = imports;
  const { etcd, kubeAPIServer } = given;
  if (given.deleteNamespace)
    findings.error(at("deleteNamespace"), "must be false or absent: delete never removes the namespace");
  for (const name of Object.keys(given.rotation ?? {})) {
    const part = name.startsWith("etcd") ? "etcd" : "kubeAPIServer";
    if (!given[part]) findings.error(at("rotation", name), `applies only with virtualGarden.${part}`);
  }
  for (const name of ["priorityClassName", "nodeSelector", "tolerations"] as const) {
    if (given[name] && !etcd && !kubeAPIServer)
      findings.warn(at(name), "is not used without virtualGarden.etcd or kubeAPIServer");
  }
  if (!kubeAPIServer) return;

  if (given.enabled === false)
    findings.error(at("enabled"), "is false, but kubeAPIServer is given; remove one of them");
  for (const name of ["kubeconfig", "internalServer"] as const) {
    if (given[name])
      findings.error(at(name), "is for a garden of yours, and cannot be given together with kubeAPIServer");
  }
  const { enabled } = kubeAPIServer.seedAuthorizer ?? {};
  if (enabled !== undefined && enabled !== (rbac.seedAuthorizer.enabled ?? enabled)) {
    findings.error(
      at("kubeAPIServer", "seedAuthorizer", "enabled"),
      "differs from rbac.seedAuthorizer.enabled; remove it",
    );
  }
}

/** Undefined if the imports ask for neither part. Also fills in the defaults that depend on them. */
export function readGarden(input: Input<Imports>): GardenSettings | undefined {
  const { imports, findings } = input;
  const { etcd, kubeAPIServer } = imports.virtualGarden;
  checkContradictions(input);
  if (!etcd && !kubeAPIServer) return undefined;
  checkPlacement(imports.virtualGarden, at(), findings);
  if (kubeAPIServer) {
    const byDefault = imports.gardenerAdmissionController.enabled !== false;
    imports.rbac.seedAuthorizer.enabled ??= kubeAPIServer.seedAuthorizer?.enabled ?? byDefault;
  }
  return {
    imports,
    clusterDomain: imports.clusterDomain,
    etcd: etcd && readEtcd(input, etcd),
    kubernetes: kubeAPIServer && readKubernetes(input, kubeAPIServer),
  };
}
