import { Readable } from "node:stream";
import type { ClusterAccess } from "./access.ts";
import { Connection, type Answer } from "./index.ts";
import type { HttpRequest, Transport } from "./transport/types.ts";

/** The newest Kubernetes version that every supported Gardener release documents. */
const ASSUMED_VERSION = { gitVersion: "v1.35.0" };

/**
 * Responds like an empty cluster, without any network access. It is used to plan for a cluster that does not exist yet.
 */
export class EmptyConnection extends Connection {
  override readonly isEmpty = true;

  constructor({ cluster }: ClusterAccess) {
    super({ cluster, user: {} });
  }

  override open(): Promise<Transport> {
    return Promise.reject(new Error("this cluster is not there yet"));
  }

  override send({ path }: HttpRequest): Promise<Answer> {
    const [status, answer] = path.startsWith("/version?") ? [200, ASSUMED_VERSION] : [404, { kind: "Status" }];
    return Promise.resolve({ status, headers: {}, body: Readable.from([Buffer.from(JSON.stringify(answer))]) });
  }
}
