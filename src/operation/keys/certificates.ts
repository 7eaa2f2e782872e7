import { planChain, planLeaf } from "../../credentials/index.ts";
import type { ChainPlan, ChainTable, LeafRow, PlanContext, Report } from "../../credentials/index.ts";
import type { Findings } from "../../imports/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { Pair } from "../../pki/index.ts";
import { addFindings } from "./supplied-checks.ts";

/** The plan of a component that has one CA, and so nothing to go on with after a fault. */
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

/** One more leaf of a CA that is already planned, for names that the table could not hold. */
export async function requireLeaf(
  row: LeafRow,
  ca: Pair,
  planContext: PlanContext,
): Promise<{ pair: Pair; keyChanges: string[] }> {
  const { leaf, keyChanges = [], findings = [] } = await planLeaf(row, { ca }, planContext);
  if (!leaf) throw new Refusal(findings.map(({ message }) => message).join("\n"));
  return { pair: leaf, keyChanges };
}
