export { leafAt, planChain, type ChainPlan } from "./certificates/chain.ts";
export { aboutGiven, authorityFindings, givenCredential, leafFindings } from "./certificates/checks.ts";
export { planLeaf } from "./certificates/leaf.ts";
export type { Finding, Report } from "./certificates/report.ts";
export { planRotation, type Occasion, type Rotation } from "./certificates/rotation.ts";
export { chainInUse, recoverChain, type Recovered } from "./certificates/sources.ts";
export { previousChain, storable, writtenBack } from "./certificates/stored.ts";
export type { AuthorityRow, ChainTable, LeafRow } from "./certificates/table.ts";
export type { Phase, TrustStep } from "./certificates/trust.ts";
