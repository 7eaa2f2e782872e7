import { createLogUpdate } from "log-update";
import { describeRef } from "../../src/kube/objects.ts";
import type { Outcome } from "../../src/operation/model/plan.ts";
import type { Log } from "./log.ts";
import { colorsFor, escapeControls, seconds } from "./text.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 80;
const MAX_SUBJECTS = 8;

interface Step {
  title: string;
  started: number;
  counts: Map<Outcome, number>;
  subjects: Map<string, string>;
}

/** A log for terminals. Finished steps scroll up, and the current step is redrawn with what it is waiting for. */
export function terminalLog(stream: NodeJS.WriteStream): Log {
  const colors = colorsFor(stream);
  const redraw = createLogUpdate(stream, { showCursor: true });
  let step: Step | undefined;
  let frame = 0;

  const headline = ({ title, started, counts }: Step, mark: string): string => {
    const facts = [
      ...[...counts].map(([outcome, count]) => `${count} ${outcome}`),
      seconds(performance.now() - started),
    ];
    return `${mark} ${title} ${colors.dim(`(${facts.join(", ")})`)}`;
  };
  const draw = (): void => {
    if (!step) return;
    const subjects = [...step.subjects]
      .slice(0, MAX_SUBJECTS)
      .map(([subject, state]) => colors.dim(escapeControls(`    ${subject}: ${state}`)));
    redraw([headline(step, colors.cyan(SPINNER[frame++ % SPINNER.length])), ...subjects].join("\n"));
  };
  const print = (line: string): void => {
    redraw.clear();
    stream.write(`${line}\n`);
    draw();
  };
  const settle = (succeeded: boolean): void => {
    const ended = step;
    step = undefined;
    if (ended) print(headline(ended, succeeded ? colors.green("✔") : colors.red("✘")));
  };
  const timer = setInterval(draw, FRAME_MS).unref();

  return {
    settle,
    error: (text) => print(`${colors.red(colors.bold("Error:"))} ${escapeControls(text)}`),
    close: async () => {
      settle(true);
      clearInterval(timer);
    },
    reporter: {
      step: (title) => {
        settle(true);
        step = { title, started: performance.now(), counts: new Map(), subjects: new Map() };
        draw();
      },
      progress: (subject, state) =>
        void (state === undefined ? step?.subjects.delete(subject) : step?.subjects.set(subject, state)),
      changed: ({ ref, outcome, drifted }, cluster) => {
        step?.counts.set(outcome, (step.counts.get(outcome) ?? 0) + 1);
        if (drifted) print(`${colors.yellow("~")} ${cluster}: ${escapeControls(describeRef(ref))} repaired`);
      },
      info: (text) => {
        settle(true);
        print(`${colors.cyan("•")} ${escapeControls(text)}`);
      },
      warn: (text) => print(`${colors.yellow("Warning:")} ${escapeControls(text)}`),
    },
  };
}
