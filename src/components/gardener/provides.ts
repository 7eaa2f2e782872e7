import { configuredServer } from "./kube-apiserver/index.ts";
import type { Settings } from "./settings.ts";

/** What the later parts of a landscape take from the control plane's imports. */
export interface Provided {
  version: string;
  /** The garden's address for pods outside the runtime cluster, if the imports give one. */
  outsideServer: string | undefined;
  /** The imports turn the garden's backups off, as they do for a copy that only tests a restore. */
  backupOff: boolean;
  deploysEtcd: boolean;
  domains: { role: string; secretName: string; domain: string; provider: string; zone?: string }[];
}

export function providedBy({ version, kubeApiServer, etcd, domains }: Settings): Provided {
  return {
    version: version.text,
    outsideServer: kubeApiServer && configuredServer(kubeApiServer),
    backupOff: etcd?.backupOff ?? false,
    deploysEtcd: etcd !== undefined,
    domains,
  };
}
