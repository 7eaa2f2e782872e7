// The ways into Groundwork from another installer: imports that describe a running Helm chart, and its adoption.
// The rest of the component imports only this file.
export { observeFormerInstallation, type FormerInstallation } from "./adoption/observe.ts";
export { warnOfLiftedLimits, warnOfSchedulingChange } from "./adoption/warnings.ts";
export { adoptionWaves } from "./adoption/waves.ts";
export { describeChart } from "./from-cluster/index.ts";
