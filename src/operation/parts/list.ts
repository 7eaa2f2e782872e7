import { InputError } from "../../imports/findings.ts";
import { Slots } from "../../kube/connection/slots.ts";
import type { ObjectType } from "../../kube/kinds.ts";
import type { ClusterReader } from "../../kube/reader.ts";
import type { PartResult } from "../model/failure.ts";
import { CODE_PATTERN } from "../model/loss.ts";
import type { ClusterName } from "../model/plan.ts";
import type { Reporter } from "../model/reporter.ts";
import type { RunInput, RunOptions } from "../session/session.ts";

/** One component of an imports file. It has the Lease, state and inventory that it has alone. */
export interface Part {
  /** As `--only` names it. */
  name: string;
  input: RunInput;
  /** Its name for the cluster that the first part provides. */
  provided?: ClusterName;
}

/** The first part of a landscape, which provides a cluster to the others. */
export interface Foundation {
  part: Part;
  cluster: ClusterName;
  /** That cluster is of use once it serves this kind. */
  serves: ObjectType;
  /** Whether, by this state, it should. */
  isInstalled(state: unknown): boolean;
  /** The identity of the landscape that the provided cluster belongs to, if it says so. */
  identityIn?(provided: ClusterReader): Promise<string | undefined>;
}

export interface Parts {
  /** In order. The parts of one group run side by side. */
  groups: readonly (readonly Part[])[];
  /** Absent for a file with one component. It stays when `--only` leaves it out of the groups. */
  foundation?: Foundation;
}

export const SIDE_BY_SIDE = 8;

export function partsOf({ groups }: Parts): Part[] {
  return groups.flat();
}

/** For what all chains have: the component that the file is for. */
export function firstInput(chain: Parts): RunInput {
  const first = chain.foundation?.part ?? partsOf(chain)[0];
  if (!first) throw new Error("a chain has at least one part");
  return first.input;
}

export function narrowed(chain: Parts, only: readonly string[] | undefined, givenAs: string): Parts {
  if (!only?.length) return chain;
  const names = partsOf(chain).map(({ name }) => name);
  const unknown = only.filter((name) => !names.includes(name));
  if (unknown.length > 0) {
    const message = `these imports have no part ${unknown.join(", ")}; they have ${names.join(", ")}`;
    throw new InputError([{ path: [givenAs], message }]);
  }
  const groups = chain.groups.map((group) => group.filter(({ name }) => only.includes(name)));
  return { ...chain, groups: groups.filter((group) => group.length > 0) };
}

/** With these codes given to every part. Each allows only the losses that it was made for. */
export function confirming(chain: Parts, codes: readonly string[] = [], givenAs: string): Parts {
  if (!codes.every((code) => CODE_PATTERN.test(code))) {
    throw new InputError([{ path: [givenAs], message: "must be a code as plan prints it, such as loss-0123456789ab" }]);
  }
  for (const { input } of partsOf(chain)) input.confirm = [...(input.confirm ?? []), ...codes];
  return chain;
}

/** Names the part in all that it tells. Beside others, its steps are only its progress. */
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

/** Runs the parts of a group, a few at a time. One that fails stops no other. */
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

/** The result for a file with one component, whose failure is thrown as it is. */
export async function runAlone<T>(chain: Parts, work: (input: RunInput) => Promise<T>): Promise<PartResult<T>[]> {
  const input = firstInput(chain);
  return [{ name: input.format.name, component: input.format, value: await work(input) }];
}
