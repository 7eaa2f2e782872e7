import { InputError } from "../../imports/findings.ts";
import { Slots } from "../../kube/connection/slots.ts";
import type { ObjectType } from "../../kube/kinds.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import type { PartResult } from "../model/failure.ts";
import { CODE_PATTERN } from "../model/loss.ts";
import type { ClusterName } from "../model/plan.ts";
import type { Reporter } from "../model/reporter.ts";
import type { RunInput, RunOptions } from "../session/session.ts";

/**
 * One component of an imports file. It has the same Lease, state and inventory as when it runs from a file of its own.
 */
export interface Part {
  /** As `--only` names it. */
  name: string;
  input: RunInput;
  /** This part's name for the garden, which the first part provides. */
  provided?: ClusterName;
  /** The imports give it nothing to deploy. It runs only if it is installed, to remove what earlier runs deployed. */
  dormant?: boolean;
  /**
   * It adds other people's checks to the garden. They come from outside the imports, so `reconcile` fetches and checks
   * them before the first part writes. A change to them may change the garden's answers to the later parts.
   */
  addsAdmission?: boolean;
}

/** The first part of a landscape, which provides a cluster to the others. */
export interface Foundation {
  part: Part;
  cluster: ClusterName;
  /** That cluster can be used once it serves this kind. */
  serves: ObjectType;
  /** Whether this state says that the first part is installed, so that the cluster should be serving. */
  isInstalled(state: unknown): boolean;
  /** The identity of the landscape that the provided cluster belongs to, if it says so. */
  identityIn?(provided: ClusterReader): Promise<string | undefined>;
  /** Whether these settings of the first part bring back the cluster of an earlier installation. */
  restores?(settings: unknown): boolean;
}

export interface Parts {
  /** In order. The parts of one group run side by side. */
  groups: readonly (readonly Part[])[];
  /** Absent for a file with one component. It stays when `--only` leaves it out of the groups. */
  foundation?: Foundation;
}

export const SIDE_BY_SIDE = 8;

/** The parts that the imports ask for. */
export function partsOf({ groups }: Parts): Part[] {
  return groups.flat().filter(({ dormant }) => !dormant);
}

/** The groups without the dormant parts, except for those that are installed. */
export function groupsToRun(groups: Parts["groups"], installed: readonly string[] = []): Parts["groups"] {
  return groups
    .map((group) => group.filter(({ name, dormant }) => !dormant || installed.includes(name)))
    .filter(({ length }) => length > 0);
}

/** The input of the component that the file is for: in a landscape, the control plane. */
export function firstInput(allParts: Parts): RunInput {
  const first = allParts.foundation?.part ?? partsOf(allParts)[0];
  if (!first) throw new Error("a chain has at least one part");
  return first.input;
}

/** The same parts, with this input in place of `firstInput`. */
export function withFirstInput(allParts: Parts, input: RunInput): Parts {
  const former = firstInput(allParts);
  return withInputs(allParts, (own) => (own === former ? input : own));
}

function withInputs({ groups, foundation }: Parts, change: (input: RunInput) => RunInput): Parts {
  const copies = new Map<Part, Part>();
  const changed = (part: Part): Part => {
    // The foundation and the first group must go on sharing one object.
    if (!copies.has(part)) copies.set(part, { ...part, input: change(part.input) });
    return copies.get(part) as Part;
  };
  return {
    groups: groups.map((group) => group.map(changed)),
    foundation: foundation && { ...foundation, part: changed(foundation.part) },
  };
}

export function narrowed(allParts: Parts, only: readonly string[] | undefined, givenAs: string): Parts {
  if (!only?.length) return allParts;
  const names = allParts.groups.flat().map(({ name }) => name);
  const unknown = only.filter((name) => !names.includes(name));
  if (unknown.length > 0) {
    // A part that `only` leaves out may not have been loaded.
    const all = new Set([...names, ...(firstInput(allParts).laterParts?.listed ?? [])]);
    for (const { name } of allParts.groups.flat().filter(({ dormant }) => dormant)) all.delete(name);
    const message = `these imports have no part ${unknown.join(", ")}; they have ${[...all].join(", ")}`;
    throw new InputError([{ path: [givenAs], message }]);
  }
  const awake = (part: Part): Part => (part.dormant ? { ...part, dormant: false } : part);
  const groups = allParts.groups.map((group) => group.filter(({ name }) => only.includes(name)).map(awake));
  return { ...allParts, groups: groups.filter((group) => group.length > 0) };
}

/** Gives these confirmation codes to every part. Each code allows only the losses that it was made for. */
export function withConfirmations(allParts: Parts, codes: readonly string[] = [], givenAs: string): Parts {
  if (!codes.every((code) => CODE_PATTERN.test(code))) {
    throw new InputError([{ path: [givenAs], message: "must be a code as plan prints it, such as loss-0123456789ab" }]);
  }
  return withInputs(allParts, (input) => ({ ...input, confirm: [...(input.confirm ?? []), ...codes] }));
}

/**
 * Puts the part's name before everything that it reports. While parts run side by side, their steps are shown only as
 * progress.
 */
export function reporterFor(reporter: Reporter, { name }: Part, isAlone: boolean): Reporter {
  return {
    step: (title) => (isAlone ? reporter.step(`${name}: ${title}`) : reporter.progress(name, title)),
    progress: (subject, state) => reporter.progress(`${name}: ${subject}`, state),
    changed: (change, cluster) => reporter.changed(change, `${name}: ${cluster}`),
    info: (text) => (isAlone ? reporter.info(`${name}: ${text}`) : reporter.progress(name, text)),
    warn: (text) => reporter.warn(`${name}: ${text}`),
    debug: reporter.debug && ((text) => reporter.debug?.(`${name}: ${text}`)),
  };
}

/** Runs the parts of a group, a few at a time. If one part fails, the others still run. */
export function runGroup<T, Options extends RunOptions>(
  group: readonly Part[],
  options: Options,
  work: (part: Part, options: Options) => Promise<T>,
): Promise<PartResult<T>[]> {
  const slots = new Slots(SIDE_BY_SIDE);
  const { reporter } = options;
  if (group.length > 1) reporter.step(`${group.length} parts side by side`);
  const run = async (part: Part): Promise<PartResult<T>> => {
    const about = { name: part.name, component: part.input.format };
    try {
      return {
        ...about,
        value: await work(part, { ...options, reporter: reporterFor(reporter, part, group.length === 1) }),
      };
    } catch (error) {
      return { ...about, error };
    } finally {
      reporter.progress(part.name, undefined);
    }
  };
  return Promise.all(group.map((part) => slots.run(() => run(part))));
}

/** Runs a file with one component. Its failure is thrown unchanged. */
export async function runAlone<T>(allParts: Parts, work: (input: RunInput) => Promise<T>): Promise<PartResult<T>[]> {
  const input = firstInput(allParts);
  return [{ name: input.format.name, component: input.format, value: await work(input) }];
}
