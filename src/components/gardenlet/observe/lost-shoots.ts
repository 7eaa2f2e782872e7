import { CORE_VERSION, EMERGENCY_STOP } from "../../../gardener-api/index.ts";
import type { Live } from "../../../kube/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { gardenOf, type Context, type Installation } from "./installation.ts";

export interface Shoot {
  /** `technicalID` is the name of the control plane's namespace. It is set when the Shoot's creation starts. */
  status?: { technicalID?: string };
}

/** A running gardenlet creates and deletes control planes, so a missing namespace is then no sign of a loss. */
function mayHaveLostShoots({ state }: Context, { seed, deployment, otherHome }: Installation): boolean {
  if (!seed) return false;
  if (!deployment || otherHome !== undefined) return true;
  return state ? state.shootsHeld === true : seed.metadata.annotations?.[EMERGENCY_STOP] === "true";
}

/** The Seed's Shoots whose control planes are not in the seed cluster. */
export async function observeLostShoots(name: string, context: Context, found: Installation): Promise<Live<Shoot>[]> {
  if (!mayHaveLostShoots(context, found)) return [];
  const query = { apiVersion: CORE_VERSION, kind: "Shoot", fieldSelector: `status.seedName=${name}`, watch: false };
  const shoots = await gardenOf(context).list<Shoot>(query);
  if (!shoots) throw new Refusal(`The garden cannot say which Shoots the Seed ${name} has. Repair the garden first.`);
  const isLost = async ({ status: { technicalID } = {} }: Live<Shoot>): Promise<boolean> =>
    technicalID !== undefined &&
    technicalID !== "" &&
    !(await context.cluster("seed").get({ apiVersion: "v1", kind: "Namespace", name: technicalID }));
  const lost = await Promise.all(shoots.map(isLost));
  return shoots.filter((_, index) => lost[index]);
}
