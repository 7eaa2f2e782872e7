import { setValueAt, valueAt } from "../../../../imports/index.ts";
import type { Role } from "../../control-plane/index.ts";
import { readConfiguration, type RunningChart } from "./chart.ts";
import { unlessEmpty } from "./described.ts";

/** Groundwork chooses these paths. */
export const PATH_FIELDS = [
  ["gardenClientConnection", "kubeconfig"],
  ["clientConnection", "kubeconfig"],
  ["server", "webhooks", "tls"],
];

/** The `config` of one of the three programs that take a configuration file. */
export async function describeConfig(
  chart: RunningChart,
  role: Exclude<Role, "apiserver">,
): Promise<object | undefined> {
  const config = await readConfiguration(chart, role, "config");
  for (const path of PATH_FIELDS) setValueAt(config, path, undefined);
  if (role !== "scheduler") return unlessEmpty(config);

  // The scheduler's own default is not that of the imports.
  const schedulers = valueAt(config, ["schedulers"]) ?? {};
  const shoot = { candidateDeterminationStrategy: "SameRegion", ...(valueAt(schedulers, ["shoot"]) ?? {}) };
  return { ...config, schedulers: { ...schedulers, shoot } };
}
