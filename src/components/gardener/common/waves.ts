import type { Desired, Wave } from "../../../operation/index.ts";

/** A module only names its waves. `order.ts` says when each one runs. */
export interface NamedWave<Name extends string, State = unknown> extends Wave<State> {
  name: Name;
}

/** Several modules put objects into these waves, so that they are applied together. */
const SHARED_WAVE_TITLES = {
  "garden-services": "Services of the virtual garden",
  "garden-keys": "Keys of the virtual garden",
};

export type SharedWaveName = keyof typeof SHARED_WAVE_TITLES;

export function sharedWave(name: SharedWaveName, objects: readonly Desired[]): NamedWave<SharedWaveName> {
  return { name, title: SHARED_WAVE_TITLES[name], objects };
}

/** For a wave that needs the earlier waves to be rolled out. With `--no-wait`, the run stops before it. */
export function stopUntilRolledOut(work: string, awaited = "the programs have"): Wave["noWait"] {
  return { action: "stop", pending: `${work}: ${awaited} not rolled out yet. Run again.` };
}

/**
 * Lets a module's tasks save their own slice of the state. `wholeState` puts the slice into the state that is stored.
 */
export function savingWholeState<Name extends string, Slice, State>(
  waves: readonly NamedWave<Name, Slice>[],
  wholeState: (slice: Slice) => State,
): NamedWave<Name, State>[] {
  return waves.map(({ task, ...wave }) => ({
    ...wave,
    task: task && {
      ...task,
      run: (context) => task.run({ ...context, saveState: (slice) => context.saveState(wholeState(slice)) }),
    },
  }));
}
