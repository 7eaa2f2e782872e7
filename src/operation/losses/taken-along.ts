// What is deleted together with an object: through a namespace, a CRD, owner references or a controller's clean-up.
import type { V1CustomResourceDefinition } from "@kubernetes/client-node";
import { isKind } from "../../kube/kinds.ts";
import { refOf, type Live, type ObjectRef } from "../../kube/objects.ts";
import type { ClusterName } from "../model/places.ts";
import type { RunState } from "../state/run-state.ts";
import type { Session } from "../session/session.ts";
import { Survey, type Found } from "./survey.ts";
import { claimsOf } from "./volumes.ts";

const NOTHING: Found = { objects: [], unseen: [] };

const byOwner = new WeakMap<readonly Live[], Map<string, Live[]>>();

/** Each list is indexed once, since a run may delete thousands of objects. */
function ownedAmong(objects: readonly Live[], owner: Live): Live[] {
  const index = byOwner.get(objects) ?? new Map<string, Live[]>();
  if (!byOwner.has(objects)) {
    for (const live of objects) {
      for (const { uid } of live.metadata.ownerReferences ?? []) index.set(uid, [...(index.get(uid) ?? []), live]);
    }
    byOwner.set(objects, index);
  }
  return index.get(owner.metadata.uid) ?? [];
}

/** Follows the deletions of one run in one cluster. */
export class Cascade {
  readonly #session: Session;
  readonly #run: RunState;
  readonly #cluster: ClusterName;
  readonly #survey: Survey;
  /** The UIDs of all objects found so far that would be deleted. */
  readonly #going: Set<string>;
  /** What the run has read of this cluster. */
  readonly #alreadyRead: Live[];

  constructor(session: Session, run: RunState, cluster: ClusterName, deleted: readonly Live[]) {
    this.#session = session;
    this.#run = run;
    this.#cluster = cluster;
    this.#survey = new Survey(session.cluster(cluster));
    this.#alreadyRead = [...run.cache.objects.values()].flatMap(
      (read) => (read.cluster === cluster && read.live) || [],
    );
    this.#going = new Set(deleted.map(({ metadata }) => metadata.uid));
  }

  /** Everything that is deleted with this object, at any depth, except what was already found for another object. */
  async from(root: Live): Promise<Found> {
    const found: Found = { objects: [], unseen: [] };
    const queue = [root];
    for (const live of queue) {
      const steps = await Promise.all([this.#contentOf(live), this.#dependentsOf(live), this.#cleanedUpWith(live)]);
      for (const next of steps.flatMap(({ objects }) => objects)) {
        if (this.#going.has(next.metadata.uid) || next.metadata.deletionTimestamp) continue;
        this.#going.add(next.metadata.uid);
        found.objects.push(next);
        // The objects in a namespace can own only objects in the same namespace, which have all been found.
        if (!isKind(live, "Namespace")) queue.push(next);
      }
      found.unseen.push(...steps.flatMap(({ unseen }) => unseen));
    }
    return found;
  }

  async #contentOf(live: Live): Promise<Found> {
    if (isKind(live, "Namespace")) {
      const { objects, unseen } = await this.#survey.inNamespace(live.metadata.name);
      // The objects that the run has read include its own state, even if Secrets cannot be listed.
      const read = this.#alreadyRead.filter(({ metadata }) => metadata.namespace === live.metadata.name);
      return { objects: [...objects, ...(unseen.length > 0 ? read : [])], unseen };
    }
    if (!isKind(live, "CustomResourceDefinition")) return NOTHING;
    const { spec } = (await this.#read<V1CustomResourceDefinition>(refOf(live))) ?? {};
    const version = spec?.versions.find(({ served }) => served);
    if (!spec || !version) return { objects: [], unseen: [live.metadata.name] };
    return this.#survey.ofKind({ apiVersion: `${spec.group}/${version.name}`, kind: spec.names.kind });
  }

  async #dependentsOf(owner: Live): Promise<Found> {
    const surveyed = this.#session.component.usersObjects
      ? await this.#survey.withOwners(owner.metadata.namespace)
      : NOTHING;
    if (surveyed.unseen.length > 0) {
      this.#session.warn(
        `${this.#session.label(this.#cluster)}: ${surveyed.unseen.join(", ")} cannot be listed, so it is not known ` +
          "whether a deleted object owns any of those.",
      );
    }
    const claims = (await claimsOf(this.#session.cluster(this.#cluster), owner)).flatMap(({ live }) => live ?? []);
    // An object with a second owner still counts as deleted, because that owner may have been gone for a long time.
    const owned = [surveyed.objects, this.#alreadyRead, claims].flatMap((some) => ownedAmong(some, owner));
    const { component, input } = this.#session;
    return {
      objects: owned.filter((live) => !component.usersObjects?.isReleased?.(live, owner, input.settings)),
      unseen: [],
    };
  }

  async #cleanedUpWith(live: Live): Promise<Found> {
    const { component, input } = this.#session;
    const refs = (await component.usersObjects?.takesAlong?.(live, input.settings, this.#run.context)) ?? [];
    const found = await Promise.all(refs.map((ref) => this.#read(ref)));
    return { objects: found.flatMap((one) => one ?? []), unseen: [] };
  }

  #read<Model = Record<string, unknown>>(ref: ObjectRef): Promise<Live<Model> | undefined> {
    return this.#session.cluster(this.#cluster).get<Model>(ref);
  }
}
