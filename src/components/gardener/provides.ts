import { ISSUER_FIELD } from "../../gardener-api/index.ts";
import { valueAt } from "../../imports/index.ts";
import type { Exposure, GardenForPods } from "../../gardener-api/index.ts";
import { gardenForPods } from "./for-pods.ts";
import { exposureOf } from "./kube-apiserver/index.ts";
import type { Settings } from "./settings.ts";

const RESTORED_ISSUER = ["restoreFrom", "workloadIdentityKey", "issuer"];

/** What the later parts of a landscape take from the control plane's imports. */
export interface Provided {
  version: string;
  /** Set if the control plane deploys a garden that pods outside the runtime cluster can reach. */
  exposure: Exposure | undefined;
  /** The imports turn the garden's backups off, as they do for a copy that only tests a restore. */
  backupOff: boolean;
  deploysEtcd: boolean;
  domains: { role: string; secretName: string; domain: string; provider: string; zone?: string; priority?: number }[];
  /** The imports, or the exports that they restore from, give a workload-identity issuer. */
  hasIssuer: boolean;
  /** Undefined if the runtime cluster is also the garden. */
  forPods: GardenForPods | undefined;
}

export function providedBy(settings: Settings): Provided {
  const { version, kubeApiServer, etcd, domains, imports } = settings;
  return {
    version: version.text,
    exposure: kubeApiServer && exposureOf(kubeApiServer),
    backupOff: etcd?.backupOff ?? false,
    deploysEtcd: etcd !== undefined,
    domains,
    hasIssuer: [ISSUER_FIELD, RESTORED_ISSUER].some((path) => valueAt(imports, path) !== undefined),
    forPods: gardenForPods(settings),
  };
}
