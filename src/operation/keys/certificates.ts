import { planChain, planLeaf } from "../../credentials/index.ts";
import type { ChainPlan, ChainTable, LeafRow, PlanContext, Report } from "../../credentials/index.ts";
import type { Findings } from "../../imports/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { Pair } from "../../pki/index.ts";
import { addFindings } from "./supplied-checks.ts";

/**
 * Plans the certificates of a component that has a single CA. Throws on any error, because nothing can be planned
 * without that CA.
 */
export async function requireChain<Id extends string>(
  table: ChainTable<Id>,
  { findings, ...planContext }: PlanContext & { findings: Findings },
): Promise<ChainPlan<Id> & Omit<Report, "findings">> {
  const { chain, report } = await planChain(table, planContext);
  const { findings: found, ...words } = report;
  addFindings(findings, found);
  findings.throwIfErrors();
  if (!chain) throw new Error(`the ${table.authority.name} was neither planned nor reported as faulty`);
  return { ...chain, ...words };
}

/** Plans one more leaf of a CA that is already planned, for names that were not known when the table was built. */
export async function requireLeaf(
  row: LeafRow,
  ca: Pair,
  planContext: PlanContext,
): Promise<{ pair: Pair; keyChanges: string[] }> {
  const { leaf, keyChanges = [], findings = [] } = await planLeaf(row, { ca }, planContext);
  if (!leaf) throw new Refusal(findings.map(({ message }) => message).join("\n"));
  return { pair: leaf, keyChanges };
}
