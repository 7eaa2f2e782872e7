import { assessLosses, requireConfirmation } from "../losses/index.ts";
import type { ActionTask } from "../model/action.ts";
import type { Task, TaskContext } from "../model/plan.ts";
import { liveObjects } from "../session/live-cache.ts";
import type { RunState } from "../state/run-state.ts";
import type { Session } from "../session/session.ts";
import { waitUntilReady } from "../waiting/index.ts";
import { waitUntil } from "./wait.ts";
import { taskReader } from "../model/task-reader.ts";
import { taskWriter } from "./writer.ts";

/** Whether the task is sure to write, and so counts as a change in `plan`. */
export function isWriting({ effects = [] }: Pick<Task<unknown>, "effects">): boolean {
  return effects.some(({ possible }) => !possible);
}

function taskContext(session: Session, run: RunState, task: ActionTask<unknown>): TaskContext<unknown> {
  const { cache, store } = run;
  return {
    read: (id) => taskReader(session.cluster(id)),
    write: (id, options) => taskWriter(session, task, id, options),
    live: liveObjects(cache, session.changes, false),
    signal: session.signal,
    wait: session.wait,
    remainingMs: () => session.remainingMs(),
    progress: (text) => session.reporter.progress(task.title, text),
    warn: (text) => session.warn(text),
    note: (text) => {
      session.reporter.info(text);
      session.tasks.add(text);
    },
    confirm: (losses) => requireConfirmation(session, assessLosses(session, run, losses)),
    refresh: (target) => cache.refresh(target),
    waitFor: async (target, ready, withinMs) =>
      (await waitUntilReady(session, cache, { ...target, ready }, { withinMs })) ? cache.peek(target) : undefined,
    waitUntil: (options, attempt) => waitUntil(session, cache, { ...options, title: task.title }, attempt),
    saveState: (state) => store.save({ state, inventory: store.inventory }),
  };
}

export async function runActionTask<Result>(
  session: Session,
  run: RunState,
  task: ActionTask<Result>,
): Promise<Result> {
  if (isWriting(task)) session.tasks.add(task.title);
  try {
    return await task.run(taskContext(session, run, task));
  } finally {
    session.reporter.progress(task.title, undefined);
  }
}

/** Gives what is pending, if the task ends the run. */
export async function runTask(
  session: Session,
  run: RunState,
  task: Task<unknown> | undefined,
): Promise<string | undefined> {
  return task && (await runActionTask(session, run, task))?.pending;
}
