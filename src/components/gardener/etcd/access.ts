import { chainStepsAt } from "../common/chains.ts";
import type { EtcdDecision } from "./decide.ts";
import { ETCD_URL } from "./names.ts";

/** How an API server reaches etcd, whether or not Groundwork deploys that etcd. Certificates and the key are PEM. */
export interface EtcdAccess {
  url: string;
  ca?: string;
  crt?: string;
  key?: string;
}

/** How to reach our etcd during the stage with this index. */
export function etcdAccessAt({ certificates }: EtcdDecision, index: number): EtcdAccess {
  const { etcdCA } = chainStepsAt(certificates, index);
  const { crt, key } = etcdCA.inUse.client ?? {};
  return { url: ETCD_URL, ca: etcdCA.serving.trust, crt, key };
}
