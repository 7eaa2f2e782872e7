export type { ClusterReader as Cluster } from "./reader.ts";
