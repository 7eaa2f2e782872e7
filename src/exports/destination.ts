import { readFormerFile } from "./former.ts";
import { contentRefusal, INSTALLATION_MARK, installationMark, isSealing, replacementRefusal } from "./owner.ts";
import type { Destination, ExportingRun } from "./owner.ts";
import { keyRemover } from "./without-keys.ts";

/** Guards the exports path for the runs of one command. */
export interface OpenDestination {
  /** Whether `content` leaves out keys that the exports would otherwise hold. */
  dropsKeys: boolean;
  /** Reads the file again, and says why this run may not replace it. */
  refusal(claim: ExportingRun): Promise<string | undefined>;
  /** What to write to the file, for the run that was last passed to `refusal`. */
  content(exports: object): object;
}

/** Throws if no run with these settings may write its exports to this path. This check needs no cluster. */
export async function openDestination(destination: Destination, settings?: unknown): Promise<OpenDestination> {
  const { path, component, withoutKeys } = destination;
  const removeKeys = await keyRemover(component.name);
  const leakRefusal = async (ofRun: unknown): Promise<string | undefined> =>
    removeKeys && !withoutKeys && !isSealing(destination, ofRun)
      ? (await import("./git.ts")).gitRefusal(path)
      : undefined;

  const former = await readFormerFile(component.name, path);
  const refusal = contentRefusal(destination, former, settings) ?? (await leakRefusal(settings));
  if (refusal !== undefined) throw new Error(refusal);

  let mark: string | undefined;
  return {
    dropsKeys: withoutKeys && removeKeys !== undefined,
    async refusal(claim) {
      mark = claim.homeUid && installationMark(component.name, claim.homeUid);
      const present = await readFormerFile(component.name, path);
      // Under `watch`, the settings may have changed since the command began.
      return replacementRefusal(destination, present, claim) ?? leakRefusal(claim.settings);
    },
    content(exports) {
      if (!removeKeys) return { [INSTALLATION_MARK]: mark, ...exports };
      return withoutKeys ? removeKeys(exports) : exports;
    },
  };
}
