import type { Agent } from "../agent.ts";
import type { EtcdEndpoint, Point, ShipperPace, WriteRules } from "../protocol.ts";
import type { Progress } from "./status.ts";

/** What the parts of the shipper share. */
export interface Shipper {
  agent: Agent;
  rules: WriteRules;
  etcd: EtcdEndpoint;
  pace: ShipperPace;
  progress: Progress;
  /** Why the last stretch has ended, until the next one is safe in the store. */
  interruption?: {
    cause: string;
    after?: Required<Point>;
    /** The revision that etcd cannot continue. Absent if the store, not etcd, has lost something. */
    broken?: { chain: string; revision: number };
  };
}
