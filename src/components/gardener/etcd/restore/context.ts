import type { JobContext } from "../jobs/steps.ts";
import type { LiveEtcd } from "../observe.ts";
import type { RestoreRequest } from "../settings.ts";
import type { EtcdState } from "../state.ts";
import type { Source } from "./jobs.ts";

/** Far more revisions than a landscape writes between two runs. */
const REVISION_MARGIN = 1_000_000_000;

/** A restore that this run carries out. */
export interface Restore {
  request: RestoreRequest;
  jobs: JobContext;
  live: LiveEtcd;
  /** etcd's slice of the state, as the stage has stored it. */
  state: EtcdState;
  /** Where the snapshot comes from. The trial changes this to the file that has passed. */
  source: Source;
}

export function restoreOf(
  request: RestoreRequest,
  { jobs, live, state }: Pick<Restore, "jobs" | "live" | "state">,
): Restore {
  // An earlier run may have died after the trial.
  const checked = state.checked?.id === request.id ? state.checked : undefined;
  const source = {
    store: request.from ?? jobs.etcd.given.backup ?? {},
    file: checked?.file ?? request.snapshot,
    sha256: checked?.sha256,
    bump: (state.revision ?? 0) + REVISION_MARGIN,
  };
  return { request, jobs, live, state, source };
}
