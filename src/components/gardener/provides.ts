import { ISSUER_FIELD } from "../../gardener-api/index.ts";
import { valueAt } from "../../imports/index.ts";
import { configuredServer } from "./kube-apiserver/index.ts";
import type { Settings } from "./settings.ts";

const RESTORED_ISSUER = ["restoreFrom", "workloadIdentityKey", "issuer"];

/** What the later parts of a landscape take from the control plane's imports. */
export interface Provided {
  version: string;
  /** The garden's address for pods outside the runtime cluster, if the imports give one. */
  outsideServer: string | undefined;
  /** The imports turn the garden's backups off, as they do for a copy that only tests a restore. */
  backupOff: boolean;
  deploysEtcd: boolean;
  domains: { role: string; secretName: string; domain: string; provider: string; zone?: string; priority?: number }[];
  /** The imports, or the exports that they restore from, give a workload-identity issuer. */
  hasIssuer: boolean;
}

export function providedBy({ version, kubeApiServer, etcd, domains, imports }: Settings): Provided {
  return {
    version: version.text,
    outsideServer: kubeApiServer && configuredServer(kubeApiServer),
    backupOff: etcd?.backupOff ?? false,
    deploysEtcd: etcd !== undefined,
    domains,
    hasIssuer: [ISSUER_FIELD, RESTORED_ISSUER].some((path) => valueAt(imports, path) !== undefined),
  };
}
