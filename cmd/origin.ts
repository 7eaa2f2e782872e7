import type { RunOrigin } from "../src/operation/model/origin.ts";

/** The commit and the person behind this run, from our own variables or else from those of GitHub or GitLab. */
export function originIn(variables: NodeJS.ProcessEnv): RunOrigin {
  const first = (...names: string[]): string | undefined => names.map((name) => variables[name]?.trim()).find(Boolean);
  // For a scheduled run, both name whoever last edited the schedule. That person has not started the run.
  const isScheduled = first("GITHUB_EVENT_NAME", "CI_PIPELINE_SOURCE") === "schedule";
  const starter = isScheduled ? undefined : first("GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN");
  return {
    commit: first("GROUNDWORK_COMMIT", "GITHUB_SHA", "CI_COMMIT_SHA"),
    person: first("GROUNDWORK_PERSON") ?? starter,
  };
}
