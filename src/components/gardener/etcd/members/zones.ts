// The members' zones. A zonal volume ties a member to its zone, so a rule that is too strict leaves a member without a
// node at its next restart.
import type { V1NodeSelectorTerm } from "@kubernetes/client-node";
import { isWholeList, nodesFor, nodesMatching, zoneOf, zonesOf, type Node } from "../../../../kube/index.ts";
import { liveSkew, spreadsOverZones, type Nodes } from "../../common/zones.ts";
import { memberName } from "../names.ts";
import type { EtcdSettings } from "../settings.ts";
import { howToReplace } from "./remedies.ts";
import type { LiveStorage } from "./storage.ts";
import { ORDINALS, type EtcdObjects } from "./view.ts";

export interface MemberZones {
  /** By ordinal. Undefined if the member has no zone, or if it is not known. */
  zones: (string | undefined)[];
  /** By how many members two zones may differ. Undefined if the spread is only a preference. */
  maxSkew: number | undefined;
  warnings: string[];
}

/** The facts from which the members' rule follows. */
export interface Placement {
  /** The zones of the members that have a volume. Undefined for a zone that is not known. */
  placed: (string | undefined)[];
  /** How many zones can take a member that has no volume yet. */
  openZones: number;
  live: number | undefined;
}

function mostInOneZone(zones: readonly (string | undefined)[]): number {
  return Math.max(0, ...zones.map((zone) => (zone ? zones.filter((other) => other === zone).length : 0)));
}

/**
 * The strictest rule under which every member can restart, whichever zones come or go later. With 1, each of the three
 * members has a zone of its own. With 2, they are not all in one zone.
 */
export function skewFor({ placed, openZones, live }: Placement): number | undefined {
  const needsVolume = placed.length < ORDINALS.length;
  const most = mostInOneZone(placed);
  if (most === ORDINALS.length || (needsVolume && openZones < 2)) return undefined;
  const skew = most === 2 || (needsVolume && openZones < ORDINALS.length) ? 2 : 1;
  return placed.includes(undefined) ? live && Math.max(live, skew) : skew;
}

function zoneOfMember(nodes: readonly Node[], node: string | undefined, terms: V1NodeSelectorTerm[] = []) {
  if (node) return zoneOf(nodes.find(({ metadata }) => metadata.name === node));
  const zones = zonesOf(nodesMatching(nodes, terms));
  return zones.length === 1 ? zones[0] : undefined;
}

/** Gives a warning only if the cluster allows a better spread. */
function sharingWarning(zones: MemberZones["zones"], usable: readonly string[]): string[] {
  const sharing = ORDINALS.filter((ordinal) =>
    zones.some((zone, other) => zone && zone === zones[ordinal] && other !== ordinal),
  );
  const last = sharing.at(-1);
  const free = usable.filter((zone) => !zones.includes(zone));
  if (last === undefined || free.length === 0) return [];
  return [
    `etcd's members ${sharing.map(memberName).join(" and ")} share the zone ${zones[last]}, so the loss of that zone ` +
      `stops the garden. A new member would go to ${free.join(" or ")}. While all members are healthy, you can ` +
      `move ${memberName(last)}. ${howToReplace(last)}`,
  ];
}

export function decideZones(
  { pods: choice }: EtcdSettings,
  { statefulSet, claims, pods, storage }: EtcdObjects & { storage: LiveStorage },
  nodes: Nodes,
): MemberZones {
  const { newVolumes } = storage;
  if (!newVolumes) return { zones: [], maxSkew: undefined, warnings: [] };
  const live = liveSkew(statefulSet);
  if (!nodes) return { zones: [], maxSkew: live, warnings: [] };
  const zones = ORDINALS.map((ordinal) =>
    zoneOfMember(nodes, pods[ordinal]?.spec?.nodeName, storage.volumeTerms[ordinal]),
  );
  const usable = nodesFor(nodes, choice);
  const open = zonesOf("terms" in newVolumes && newVolumes.terms ? nodesMatching(usable, newVolumes.terms) : usable);
  const warnings = sharingWarning(zones, open);
  if (!spreadsOverZones(nodes, choice, statefulSet)) return { zones, maxSkew: undefined, warnings };

  if (newVolumes.place !== "with-pod" && live === undefined) {
    const cause =
      newVolumes.place === "unknown"
        ? "its storage class cannot be read. Apply examples/kubernetes/virtual-garden-rbac.yaml"
        : "its storage class does not have volumeBindingMode: WaitForFirstConsumer";
    return {
      zones,
      maxSkew: undefined,
      warnings: [...warnings, `etcd's spread over zones is only a preference, because ${cause}.`],
    };
  }
  const placed = zones.filter((_, ordinal) => {
    const claim = claims[ordinal];
    return claim?.status?.phase === "Bound" && !claim.metadata.deletionTimestamp;
  });
  return { zones, maxSkew: skewFor({ placed, openZones: open.length, live }), warnings };
}

/** The members that run now, and that no node would take once their pod is deleted. */
export function membersWithoutNode(
  { pods: choice }: EtcdSettings,
  { pods, storage }: Pick<EtcdObjects, "pods"> & { storage: LiveStorage },
  nodes: Nodes,
): number[] {
  if (!nodes || !isWholeList(nodes)) return [];
  const usable = nodesFor(nodes, choice);
  return ORDINALS.filter((ordinal) => {
    const terms = storage.volumeTerms[ordinal];
    const isOwn = ({ metadata }: Node): boolean => metadata.name === pods[ordinal]?.spec?.nodeName;
    return nodes.some(isOwn) && !usable.some(isOwn) && (terms ? nodesMatching(usable, terms) : usable).length === 0;
  });
}

/** For `status`, such as "zone a, shared with virtual-garden-etcd-main-1". Empty in a cluster without zones. */
export function describeZone(zones: MemberZones["zones"], ordinal: number): string[] {
  const zone = zones[ordinal];
  if (!zone) return [];
  const others = ORDINALS.filter((other) => other !== ordinal && zones[other] === zone).map(memberName);
  return [others.length > 0 ? `zone ${zone}, shared with ${others.join(" and ")}` : `zone ${zone}`];
}
