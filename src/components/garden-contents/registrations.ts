// Gardener allows only one ControllerRegistration to be the primary one for a kind and type, such as Worker/aws.
import { gardenerKindOf } from "../../gardener-api/index.ts";
import { valueAt, type Findings } from "../../imports/index.ts";
import { describeRef, refKey, refOf, withValueAt, type KubeObject, type Live } from "../../kube/index.ts";
import type { Content } from "./settings.ts";

const RESOURCES = ["spec", "resources"];

export function isRegistration(object: KubeObject): boolean {
  return gardenerKindOf(object) === "ControllerRegistration";
}

function resourcesOf(registration: KubeObject | undefined): unknown[] {
  return [valueAt(registration, RESOURCES) ?? []].flat();
}

function claimOf(resource: unknown): string[] {
  const at = (field: string): unknown => valueAt(resource, [field]);
  return at("primary") === false ? [] : [`${at("kind")}/${at("type")}`];
}

function claimsOf(registration: KubeObject | undefined): string[] {
  return resourcesOf(registration).flatMap(claimOf);
}

export interface Registrations {
  contents: readonly Content[];
  existing: ReadonlyMap<string, Live>;
}

/** What the listed registrations do not claim in the garden yet. */
function newClaims({ contents, existing }: Registrations): { claim: string; by: Content }[] {
  return contents
    .filter(({ object }) => isRegistration(object))
    .flatMap((by) => {
      const held = claimsOf(existing.get(refKey(refOf(by.object))));
      return claimsOf(by.object).flatMap((claim) => (held.includes(claim) ? [] : { claim, by }));
    });
}

/** A dry run cannot find these conflicts, because it stores neither of the two registrations. */
export function checkClaims(registrations: Registrations, findings: Findings): void {
  const listed = registrations.contents.filter(({ object }) => isRegistration(object));
  for (const { claim, by } of newClaims(registrations)) {
    const rival = listed.find((other) => other !== by && claimsOf(other.object).includes(claim));
    if (!rival) continue;
    const remedy = "Remove one of them, or set primary: false in one";
    findings.error(by.path, `registers ${claim}, and so does ${describeRef(refOf(rival.object))}. ${remedy}`);
  }
}

/** A live registration that must let go before another one can be written. */
export interface Handover {
  from: Live;
  to: KubeObject;
  claim: string;
}

export function handoversOf(registrations: Registrations, applied: readonly Live[]): Handover[] {
  const holders = [...applied, ...registrations.existing.values()].filter(isRegistration);
  return newClaims(registrations).flatMap(({ claim, by }) => {
    const from = holders.find((live) => claimsOf(live).includes(claim));
    return from ? { from, to: by.object, claim } : [];
  });
}

/** The registration with only the claims that it already has. This lets two registrations swap claims. */
export function withoutNewClaims(registration: KubeObject, live: Live): KubeObject {
  const held = claimsOf(live);
  const kept = resourcesOf(registration).filter((resource) => claimOf(resource).every((one) => held.includes(one)));
  return withValueAt(registration, RESOURCES, kept);
}
