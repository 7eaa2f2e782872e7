import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { readBundle, type FieldPath, type Findings } from "../../../imports/index.ts";
import { describeRef, secretText, type ClusterReader, type KubeObject, type Live } from "../../../kube/index.ts";
import { configMap, secret } from "../../../manifests/index.ts";
import { attempt, bundleOf } from "../../../pki/index.ts";
import type { HostedControlPlane } from "./hosted-control-plane.ts";
import { MANAGED_TRUST_BUNDLE, refIn } from "../names.ts";
import type { Mountable, Mounted } from "../objects/volumes.ts";
import { ownedMetadata, type HostedClusterConfigOperatorParams as Params } from "./params.ts";
import { PATHS, type Settings } from "../settings.ts";
import { isFound } from "../state.ts";

type Holder = Live<V1ConfigMap> | Live<V1Secret>;

/** A file that the pod needs, and where HyperShift keeps it. */
interface Slot {
  kind: "configMap" | "secret";
  name: string;
  key: string;
  path: FieldPath;
}

const SLOTS = {
  rootCA: { kind: "configMap", name: "root-ca", key: "ca.crt", path: PATHS.rootCA },
  kubeletClientCA: { kind: "configMap", name: "kubelet-client-ca", key: "ca.crt", path: PATHS.kubeletClientCA },
  trustBundle: { kind: "configMap", name: "hcco-trusted-ca", key: "ca-bundle.crt", path: PATHS.trustBundle },
  infraKubeconfig: {
    kind: "secret",
    name: "kubevirt-infra-credentials",
    key: "kubeconfig",
    path: PATHS.infraKubeconfig,
  },
} satisfies Record<string, Slot>;

type LiveInputs = { [name in keyof typeof SLOTS | "managedTrustBundle"]?: Holder } & {
  /** What the Secret holds that the HostedControlPlane names for the KubeVirt cluster. */
  namedKubeconfig?: string;
};

function trustSlot({ trustBundle }: Settings): Slot {
  return trustBundle && "configMap" in trustBundle
    ? { ...SLOTS.trustBundle, name: trustBundle.configMap }
    : SLOTS.trustBundle;
}

export async function observeInputs(
  settings: Settings,
  { namespace, externalInfra }: Params,
  controlPlane: HostedControlPlane | undefined,
  runtime: ClusterReader,
): Promise<LiveInputs> {
  const read = ({ kind, name }: Pick<Slot, "kind" | "name">) => runtime.get<V1Secret>(refIn(namespace, kind, name));
  const named = controlPlane?.spec?.platform?.kubevirt?.credentials?.infraKubeConfigSecret;
  const [rootCA, kubeletClientCA, managedTrustBundle, trustBundle, infraKubeconfig, source] = await Promise.all([
    read(SLOTS.rootCA),
    read(SLOTS.kubeletClientCA),
    read({ kind: "configMap", name: MANAGED_TRUST_BUNDLE }),
    settings.trustBundle && read(trustSlot(settings)),
    externalInfra ? read(SLOTS.infraKubeconfig) : undefined,
    externalInfra && named?.name ? read({ kind: "secret", name: named.name }) : undefined,
  ]);
  const namedKubeconfig = named && secretText(source, named.key);
  return { rootCA, kubeletClientCA, managedTrustBundle, trustBundle, infraKubeconfig, namedKubeconfig };
}

export interface Inputs {
  mounted: Omit<Mounted, "kubeconfig">;
  /** Those of them that are ours. */
  objects: KubeObject[];
  /** Those in their usual places that are someone else's. */
  found: Holder[];
  rootCA: string;
}

/** Takes each file from the imports, or else from the namespace. One that neither has is reported. */
export function chooseInputs(settings: Settings, params: Params, live: LiveInputs, findings: Findings): Inputs {
  const objects: KubeObject[] = [];
  const found: Holder[] = [];
  const provide = (slot: Slot, holder: Holder | undefined, imported: string | undefined): Mountable => {
    const { kind, name, key, path } = slot;
    const source = describeRef(refIn(params.namespace, kind, name));
    const held = kind === "secret" ? secretText(holder, key) : holder?.data?.[key];
    const make = (as: string, text: string) => {
      const object = (kind === "secret" ? secret : configMap)(ownedMetadata(params, as), { [key]: text });
      objects.push(object);
      return object;
    };

    if (imported === undefined && !held?.trim()) {
      const lack = `${source} ${holder ? `has no key ${key}` : "does not exist"} in the runtime cluster`;
      findings.error(path, path === PATHS.trustBundle ? lack : `is required, because ${lack}`);
    } else if (imported === undefined && kind === "configMap") {
      readBundle(held, { path, findings, source: `${source}, key ${key}` });
    }
    if (!holder || !isFound(holder)) return make(name, imported ?? held ?? "");
    found.push(holder);
    if (imported === undefined || imported === (kind === "secret" ? held : attempt(() => bundleOf(held))))
      return holder;
    // The rest of the control plane reads the object that we found, so the imports must not change it.
    findings.warn(path, `differs from ${source}, which is left as it is; the pod mounts hcco-${name} instead`);
    return make(`hcco-${name}`, imported);
  };

  const { trustBundle, infraKubeconfig } = settings;
  const copied = isFound(live.infraKubeconfig) ? undefined : live.namedKubeconfig;
  const mounted: Inputs["mounted"] = {
    rootCA: provide(SLOTS.rootCA, live.rootCA, settings.rootCA),
    kubeletClientCA: provide(SLOTS.kubeletClientCA, live.kubeletClientCA, settings.kubeletClientCA),
    managedTrustBundle: live.managedTrustBundle,
  };
  if (trustBundle) {
    const pem = "pem" in trustBundle ? trustBundle.pem : undefined;
    mounted.trustBundle = provide(trustSlot(settings), live.trustBundle, pem);
  }
  if (params.externalInfra) {
    mounted.infraKubeconfig = provide(SLOTS.infraKubeconfig, live.infraKubeconfig, infraKubeconfig ?? copied);
  }
  return { mounted, objects, found, rootCA: mounted.rootCA.data?.[SLOTS.rootCA.key] ?? "" };
}
