import { clusters } from "../../bed/layout.ts";

/** The node's own address, where pods reach its name server, and any server of a test. */
export const nodeAddress = `${clusters.runtime.pods}.0.1`;
export const podRange = `${clusters.runtime.pods}.0.0/16`;

/** CoreDNS forwards this zone to this spare address, where a test may start a name server. Both suit provider-local. */
export const forwardedZone = { name: "local.gardener.cloud", server: "172.18.255.53" };

export const cniFolder = "/usr/lib/cni";
export const pauseImage = "localhost/pause:1";

/** The folders of the node's volumes. Each can serve one claim. */
export const volumeFolders = Array.from({ length: 10 }, (_, index) => `/var/lib/volumes/${index}`);
