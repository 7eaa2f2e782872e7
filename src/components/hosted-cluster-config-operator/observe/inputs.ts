import type { V1ConfigMap, V1Secret } from "@kubernetes/client-node";
import { readBundle, type FieldPath, type Findings } from "../../../imports/index.ts";
import { describeRef, secretText, type ClusterReader, type KubeObject, type Live } from "../../../kube/index.ts";
import { configMap, secret } from "../../../manifests/index.ts";
import { attempt, bundleOf } from "../../../pki/index.ts";
import { MANAGED_TRUST_BUNDLE, refIn } from "../names.ts";
import { ownedMetadata, type HostedClusterConfigOperatorParams as Params } from "../objects/params.ts";
import type { Mountable, Mounted } from "../objects/volumes.ts";
import { PATHS, type Settings } from "../settings.ts";
import { isForeign } from "../state.ts";
import type { HostedControlPlane } from "./hosted-control-plane.ts";

type LiveFile = Live<V1ConfigMap> | Live<V1Secret>;

/** A file that the pod needs, and where HyperShift keeps it. */
interface FileLocation {
  kind: "configMap" | "secret";
  name: string;
  key: string;
  path: FieldPath;
}

const LOCATIONS = {
  rootCA: { kind: "configMap", name: "root-ca", key: "ca.crt", path: PATHS.rootCA },
  kubeletClientCA: { kind: "configMap", name: "kubelet-client-ca", key: "ca.crt", path: PATHS.kubeletClientCA },
  trustBundle: { kind: "configMap", name: "hcco-trusted-ca", key: "ca-bundle.crt", path: PATHS.trustBundle },
  infraKubeconfig: {
    kind: "secret",
    name: "kubevirt-infra-credentials",
    key: "kubeconfig",
    path: PATHS.infraKubeconfig,
  },
} satisfies Record<string, FileLocation>;

type LiveInputs = { [name in keyof typeof LOCATIONS | "managedTrustBundle"]?: LiveFile } & {
  /** The kubeconfig of the KubeVirt cluster, from the Secret that the HostedControlPlane names. */
  namedKubeconfig?: string;
};

function trustBundleLocation({ trustBundle }: Settings): FileLocation {
  return trustBundle && "configMap" in trustBundle
    ? { ...LOCATIONS.trustBundle, name: trustBundle.configMap }
    : LOCATIONS.trustBundle;
}

export async function observeInputs(
  settings: Settings,
  { namespace, externalInfra }: Params,
  controlPlane: HostedControlPlane | undefined,
  runtime: ClusterReader,
): Promise<LiveInputs> {
  const read = ({ kind, name }: Pick<FileLocation, "kind" | "name">) =>
    runtime.get<V1Secret>(refIn(namespace, kind, name));
  const named = controlPlane?.spec?.platform?.kubevirt?.credentials?.infraKubeConfigSecret;
  const [rootCA, kubeletClientCA, managedTrustBundle, trustBundle, infraKubeconfig, source] = await Promise.all([
    read(LOCATIONS.rootCA),
    read(LOCATIONS.kubeletClientCA),
    read({ kind: "configMap", name: MANAGED_TRUST_BUNDLE }),
    settings.trustBundle && read(trustBundleLocation(settings)),
    externalInfra ? read(LOCATIONS.infraKubeconfig) : undefined,
    externalInfra && named?.name ? read({ kind: "secret", name: named.name }) : undefined,
  ]);
  const namedKubeconfig = named && secretText(source, named.key);
  return { rootCA, kubeletClientCA, managedTrustBundle, trustBundle, infraKubeconfig, namedKubeconfig };
}

export interface Inputs {
  mounted: Omit<Mounted, "kubeconfig">;
  /** The mounted objects that Groundwork writes. */
  objects: KubeObject[];
  /** The existing ConfigMaps and Secrets that belong to someone else. */
  found: LiveFile[];
  rootCA: string;
}

/** Takes each file from the imports, or else from the namespace. Reports a file that is in neither. */
export function chooseInputs(settings: Settings, params: Params, live: LiveInputs, findings: Findings): Inputs {
  const objects: KubeObject[] = [];
  const found: LiveFile[] = [];
  const provide = (location: FileLocation, existing: LiveFile | undefined, imported: string | undefined): Mountable => {
    const { kind, name, key, path } = location;
    const source = describeRef(refIn(params.namespace, kind, name));
    const held = kind === "secret" ? secretText(existing, key) : existing?.data?.[key];
    const make = (as: string, text: string) => {
      const object = (kind === "secret" ? secret : configMap)(ownedMetadata(params, as), { [key]: text });
      objects.push(object);
      return object;
    };

    if (imported === undefined && !held?.trim()) {
      const problem = `${source} ${existing ? `has no key ${key}` : "does not exist"} in the runtime cluster`;
      findings.error(path, path === PATHS.trustBundle ? problem : `is required, because ${problem}`);
    } else if (imported === undefined && kind === "configMap") {
      readBundle(held, { path, findings, source: `${source}, key ${key}` });
    }
    if (!existing || !isForeign(existing)) return make(name, imported ?? held ?? "");
    found.push(existing);
    if (imported === undefined || imported === (kind === "secret" ? held : attempt(() => bundleOf(held))))
      return existing;
    // The rest of the control plane reads the existing object, so the imports must not change it.
    findings.warn(path, `differs from ${source}, which is left as it is; the pod mounts hcco-${name} instead`);
    return make(`hcco-${name}`, imported);
  };

  const { trustBundle, infraKubeconfig } = settings;
  const copied = isForeign(live.infraKubeconfig) ? undefined : live.namedKubeconfig;
  const mounted: Inputs["mounted"] = {
    rootCA: provide(LOCATIONS.rootCA, live.rootCA, settings.rootCA),
    kubeletClientCA: provide(LOCATIONS.kubeletClientCA, live.kubeletClientCA, settings.kubeletClientCA),
    managedTrustBundle: live.managedTrustBundle,
  };
  if (trustBundle) {
    const pem = "pem" in trustBundle ? trustBundle.pem : undefined;
    mounted.trustBundle = provide(trustBundleLocation(settings), live.trustBundle, pem);
  }
  if (params.externalInfra) {
    mounted.infraKubeconfig = provide(LOCATIONS.infraKubeconfig, live.infraKubeconfig, infraKubeconfig ?? copied);
  }
  return { mounted, objects, found, rootCA: mounted.rootCA.data?.[LOCATIONS.rootCA.key] ?? "" };
}
