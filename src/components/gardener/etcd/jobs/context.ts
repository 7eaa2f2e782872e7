import type { AgentContext } from "./agent-pod.ts";

/** What the workloads of an installed garden are built from. */
export interface JobContext extends AgentContext {
  /** The id by which the backup store knows this installation. */
  owner: string;
  /** The store is from Groundwork 0.2.0, and gets its owner mark only once the garden is up. */
  storeUnmarked: boolean;
  /** The id of the last finished restore. */
  lastRestore: string | undefined;
  /** Files that no backup prunes. */
  keptFiles: readonly string[];
}
