import type { AgentReport, FailureCode, TaskName } from "../../../../backup-agent/index.ts";

/** The agent has run, and has reported why it could not do its task. */
export class AgentFailure extends Error {
  readonly code: FailureCode;

  constructor({ code, message }: { code: FailureCode; message: string }) {
    super(message);
    this.code = code;
  }
}

/** The report in the agent's log. A log mixes stdout and stderr, so the report need not be its last line. */
export function reportIn<Name extends TaskName>(log: string): AgentReport<Name> | undefined {
  const line = log.split("\n").findLast((one) => /^\{"(result|failure)":/.test(one));
  try {
    return line === undefined ? undefined : (JSON.parse(line) as AgentReport<Name>);
  } catch {
    // Kubernetes cuts a long termination message.
    return undefined;
  }
}
