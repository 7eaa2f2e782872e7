/** Runs one step of reading the imports. If the step throws, its result is undefined and the other steps go on. */
export type RunStep = <T>(step: () => T) => T;

/**
 * Imports that the schema has refused may lack a required field, and a check may then throw. That must not hide the
 * findings of the other checks. So all steps run, and the first error is thrown at the end.
 */
export function withIndependentSteps<Result>(read: (runStep: RunStep) => Result): Result {
  const failures: unknown[] = [];
  const result = read(<T>(step: () => T): T => {
    try {
      return step();
    } catch (error) {
      failures.push(error);
      return undefined as T;
    }
  });
  if (failures.length > 0) throw failures[0];
  return result;
}
