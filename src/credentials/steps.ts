type Titled<Step> = Step & { title: string };

/** The steps of a change that takes several roll-outs. The first step is the present one. */
export type Steps<Step> = [Titled<Step>, ...Titled<Step>[]];

/** The step for this stage. A change that has no steps left stays at its last step while other changes go on. */
export function stepAt<Step>(steps: Steps<Step>, index: number): Step {
  return steps[Math.min(index, steps.length - 1)] ?? steps[0];
}

/** Like `map`, for a list that is never empty. */
export function mapSteps<From, To>(
  [first, ...later]: readonly [From, ...From[]],
  make: (step: From, index: number) => To,
): [To, ...To[]] {
  return [make(first, 0), ...later.map((step, index) => make(step, index + 1))];
}

/** The title of each stage, where several changes take their steps side by side. */
export function stageTitles(tracks: readonly Steps<object>[]): [string, ...string[]] {
  const titleAt = (index: number): string => tracks.flatMap((steps) => steps[index]?.title || []).join("; ");
  const later = Math.max(...tracks.map(({ length }) => length)) - 1;
  return [titleAt(0), ...Array.from({ length: later }, (_, index) => titleAt(index + 1))];
}
