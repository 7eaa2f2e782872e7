import type { Imports } from "../../../schemas/gardener/types.ts";
import { checkPlacement, type ImportsFormat, type Input } from "../../imports/index.ts";
import { withIndependentSteps } from "./common/independent-steps.ts";
import { gardenField, VIRTUAL_GARDEN } from "./common/names.ts";
import { readControlPlaneSettings, SPELLINGS, type ControlPlaneSettings } from "./control-plane/index.ts";
import { readEtcdSettings, type EtcdSettings } from "./etcd/index.ts";
import { PUBLIC_IN_EXPORTS } from "./keys/public-fields.ts";
import { readKubeApiServerSettings, type KubeApiServerSettings } from "./kube-apiserver/index.ts";

export interface Settings extends ControlPlaneSettings {
  /** Set if Groundwork deploys etcd. */
  etcd: EtcdSettings | undefined;
  /** Set if Groundwork deploys the virtual garden. */
  kubeApiServer: KubeApiServerSettings | undefined;
  /** The private keys from `--age-identity`. Empty without that flag. */
  identities: readonly string[];
}

function isVirtual({ virtualGarden: { enabled, etcd, kubeAPIServer } }: Imports): boolean {
  return enabled ?? (etcd ?? kubeAPIServer) !== undefined;
}

function checkContradictions({ imports, findings }: Input<Imports>): void {
  const { virtualGarden: given, rbac } = imports;
  const { etcd, kubeAPIServer } = given;
  if (given.deleteNamespace)
    findings.error(gardenField("deleteNamespace"), "must be false or absent: delete never removes the namespace");
  for (const name of Object.keys(given.rotation ?? {})) {
    const part = name.startsWith("etcd") ? "etcd" : "kubeAPIServer";
    if (!given[part]) findings.error(gardenField("rotation", name), `applies only with virtualGarden.${part}`);
  }
  for (const name of ["priorityClassName", "nodeSelector", "tolerations"] as const) {
    if (given[name] && !etcd && !kubeAPIServer)
      findings.warn(gardenField(name), "is not used without virtualGarden.etcd or kubeAPIServer");
  }
  if (!kubeAPIServer) return;

  if (given.enabled === false)
    findings.error(gardenField("enabled"), "is false, but kubeAPIServer is given; remove one of them");
  for (const name of ["kubeconfig", "internalServer"] as const) {
    if (given[name])
      findings.error(
        gardenField(name),
        "is for a garden that you run yourself, and cannot be given together with kubeAPIServer",
      );
  }
  const { enabled } = kubeAPIServer.seedAuthorizer ?? {};
  if (enabled !== undefined && enabled !== (rbac.seedAuthorizer.enabled ?? enabled)) {
    findings.error(
      gardenField("kubeAPIServer", "seedAuthorizer", "enabled"),
      "differs from rbac.seedAuthorizer.enabled; remove it",
    );
  }
}

/** With a kube-apiserver of ours, the seed authorizer is on by default, unless the admission controller is off. */
function defaultSeedAuthorizer({ virtualGarden: { kubeAPIServer }, gardenerAdmissionController, rbac }: Imports): void {
  if (!kubeAPIServer) return;
  rbac.seedAuthorizer.enabled ??=
    kubeAPIServer.seedAuthorizer?.enabled ?? gardenerAdmissionController.enabled !== false;
}

function configure(given: Input<Imports>): Settings {
  // The modules change the imports as they read them, and the caller's imports must stay as they are.
  const input = { ...given, imports: structuredClone(given.imports) };
  const { imports, findings } = input;
  for (const key of ["gardenContents", "seeds"] as const) {
    if (imports[key]) throw new Error(`${key} must have been taken out as a part of its own`);
  }
  imports.virtualGarden.enabled = isVirtual(imports);
  const { etcd, kubeAPIServer } = imports.virtualGarden;

  return withIndependentSteps((runStep) => {
    runStep(() => checkContradictions(input));
    if (etcd ?? kubeAPIServer) runStep(() => checkPlacement(imports.virtualGarden, gardenField(), findings));
    runStep(() => defaultSeedAuthorizer(imports));
    return {
      etcd: etcd && runStep(() => readEtcdSettings(input, etcd)),
      kubeApiServer: kubeAPIServer && runStep(() => readKubeApiServerSettings(input, kubeAPIServer)),
      identities: input.identities ?? [],
      ...readControlPlaneSettings(input, runStep),
    };
  });
}

export const gardenerFormat: ImportsFormat<Imports, Settings> = {
  name: "gardener",
  block: "gardenerAPIServer",
  spellings: SPELLINGS,
  publicFields: PUBLIC_IN_EXPORTS.map((path) => ["restoreFrom", ...path]),
  configure,
  clusters: {
    [VIRTUAL_GARDEN]: {
      label: "virtual garden",
      path: ["virtualGarden", "kubeconfig"],
      used: (imports) => isVirtual(imports) && !imports.virtualGarden.kubeAPIServer,
      separate: true,
      kind: "garden",
    },
  },
};
