import type { Pair } from "../../pki/index.ts";
import { planAuthority } from "./authority.ts";
import { credentialsOf } from "./expiry.ts";
import { actingSigner, planHandover } from "./handover.ts";
import { planLeaf, type LeafPlan } from "./leaf.ts";
import { hasFaults, reportOf, type Report } from "./report.ts";
import type { PlanContext } from "./rotation.ts";
import type { ChainTable, StoredCertificate, StoredPair } from "./table.ts";
import { entriesOf, planTrust, recordOf, type TrustPlan, type TrustStep } from "./trust.ts";

export interface ChainPlan<Id extends string = string> {
  /** The CA to end up with. */
  ca: StoredCertificate;
  /** The CA that signs in this run. It is a former CA only until the user has listed `ca`. */
  signer: StoredCertificate;
  leaves: Partial<Record<Id, StoredPair>>;
  steps: TrustPlan<Id>["steps"];
}

/** What the leaf's Secret holds during that step. */
export function leafAt<Id extends string>(
  { leaves }: Pick<ChainPlan<Id>, "leaves">,
  { held }: TrustStep<Id>,
  id: Id,
): Pair {
  const leaf = held[id] ?? leaves[id];
  if (!leaf) throw new Error(`no certificate ${id} was planned`);
  return { crt: leaf.crt, key: leaf.key };
}

/** If the CA cannot be used, the user's leaves are still checked, so that all faults are reported at once. */
async function faultsOfLeaves(
  { leaves }: ChainTable,
  ca: StoredCertificate,
  context: PlanContext,
): Promise<LeafPlan[]> {
  const given = entriesOf(leaves).filter(([, row]) => row.given && !row.exportedOnly);
  return Promise.all(given.map(([, row]) => planLeaf(row, { ca }, context)));
}

function planLeaves<Id extends string>(
  { authority, leaves }: ChainTable<Id>,
  ca: StoredCertificate,
  context: PlanContext,
): Promise<[Id, LeafPlan][]> {
  const { given, current, path } = authority;
  const planned = entriesOf(leaves).map(async ([id, row]): Promise<[Id, LeafPlan]> => {
    const ofGiven = row.exportedOnly ? given?.crt : (given ?? current ?? ca).crt;
    return [id, await planLeaf(row, { ca, path, ofGiven }, context)];
  });
  return Promise.all(planned);
}

/**
 * Plans one CA and its leaves: what they should end up as, and the steps that lead there from what is in use.
 * There is no `chain` if the report has a fault. It does no I/O, and is asynchronous only because generating a key is.
 */
export async function planChain<Id extends string>(
  table: ChainTable<Id>,
  context: PlanContext,
): Promise<{ chain?: ChainPlan<Id>; report: Report }> {
  const { trust } = table;
  const { now } = context;
  const authority = await planAuthority(table, context);
  const { ca } = authority;
  if (hasFaults(authority.findings))
    return { report: reportOf(authority, ...(await faultsOfLeaves(table, ca, context))) };

  const signer = trust.by === "user" ? actingSigner(trust, table.authority, ca, now) : ca;
  const planned = await planLeaves(table, signer, context);
  const leaves = recordOf(planned.map(([id, { leaf }]) => [id, leaf]));
  const plans = planned.map(([, plan]) => plan);
  if (plans.some(({ findings }) => hasFaults(findings))) return { report: reportOf(authority, ...plans) };

  const { steps, ...waiting } =
    trust.by === "user"
      ? planHandover(trust, table.leaves, { ca: ca.crt, signer: signer.crt, leaves }, now)
      : planTrust(trust, table.leaves, { ca: ca.crt, leaves }, now);
  // Do not announce a leaf that waits for the user's list. The run that can use that leaf issues it again.
  const announced = planned.filter(([id]) => trust.by !== "user" || !steps[0].held[id]).map(([, plan]) => plan);
  const report = reportOf(authority, ...announced, waiting, { credentials: credentialsOf(table, signer) });
  return { chain: { ca, signer, leaves, steps }, report };
}
