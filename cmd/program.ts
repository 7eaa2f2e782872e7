import { Command, CommanderError, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { components } from "../src/landscape/components.ts";
import { Failure } from "../src/operation/model/failure.ts";
import { failureJson } from "../src/operation/reports/json.ts";
import { DEFAULT_TIMEOUT_MS } from "../src/operation/session/session.ts";
import { deleteCommand, reconcileCommand, summaryLine } from "./commands/operations.ts";
import { usageError, variable, type Context } from "./context.ts";
import type { ExitStatus } from "./drain.ts";
import { EXIT, reportFailure } from "./exit.ts";
import { exportsPath, resultStream } from "./exports.ts";
import { FLAGS, inputFlags, logFlags, overriddenFiles, type Flags } from "./flags.ts";
import { kubeconfigFlags } from "./kubeconfigs.ts";
import { openLog } from "./output/open-log.ts";
import { ReportedFailure } from "./output/parts.ts";

type Run = (context: Context) => Promise<number>;

interface Definition {
  summary: string;
  example: string;
  options: Option[];
  run: Run;
  writesExports?: boolean;
}

const FILES = "--imports imports.yaml --component-descriptor component-descriptor.yaml";
const FOOTER = `
Without a command, the operation comes from OPERATION (RECONCILE or DELETE).
TARGET_PATH may name a file with a Target that Landscaper has resolved.

Exit codes:
  0  done                             3  plan found changes, or status or diagnose found a problem
  1  failed or refused                4  the deadline passed; a retry may succeed
  2  bad input; nothing was written

Example:
  groundwork reconcile ${FILES} --exports exports.yaml`;

function definitions(): Record<string, Definition> {
  const reading = (...formats: string[]): Option[] => [...inputFlags(), FLAGS.timeout(), FLAGS.output(...formats)];
  return {
    reconcile: {
      summary: "install, update or repair the component, and write the exports",
      example: `${FILES} --exports exports.yaml`,
      options: [...reading(), FLAGS.exports(), FLAGS.withoutKeys(), FLAGS.wait(), FLAGS.confirm()],
      run: reconcileCommand,
      writesExports: true,
    },
    delete: {
      summary: "remove the component, but keep its keys and namespaces",
      example: FILES,
      options: [...reading(), FLAGS.wait(), FLAGS.force(), FLAGS.purge(), FLAGS.confirm()],
      run: deleteCommand,
    },
    validate: {
      summary: "check the imports and the descriptor, without network access",
      example: FILES,
      options: [...inputFlags(), FLAGS.output()],
      run: async (context) => (await import("./commands/validate.ts")).validateCommand(context),
    },
    plan: {
      summary: "show what reconcile would change, field by field; exits 3 if there are changes",
      example: FILES,
      options: [
        ...reading(),
        FLAGS.confirm(),
        new Option("--all", "also show changes that do not affect behaviour, such as bookkeeping labels"),
      ],
      run: async (context) => (await import("./commands/plan.ts")).planCommand(context),
    },
    status: {
      summary: "show health, versions, drift and expiry; exits 3 if there is a problem",
      example: `${FILES} --output prometheus`,
      options: reading("prometheus"),
      run: async (context) => (await import("./commands/status.ts")).statusCommand(context),
    },
    render: {
      summary: "print the desired objects of each cluster",
      example: `${FILES} --cluster runtime`,
      options: [
        ...reading(),
        new Option("--cluster <cluster>", "print only this cluster's objects").choices([
          "runtime",
          "garden",
          "hosted",
          "seed",
          "second",
        ]),
        new Option("--offline", "print the objects of a first installation, without contacting any cluster"),
        new Option("--show-secrets", "print secret values instead of masking them"),
      ],
      run: async (context) => (await import("./commands/render.ts")).renderCommand(context),
    },
    history: {
      summary: "list the most recent runs that changed something, and their changes",
      example: "--kubeconfig runtime.kubeconfig",
      options: [
        ...reading(),
        new Option("--namespace <name>", "if no imports are given, search only this namespace"),
        new Option("--all", "list all recorded objects of each run"),
      ],
      run: async (context) => (await import("./commands/history.ts")).historyCommand(context),
    },
    diagnose: {
      summary:
        "check the path from etcd to the Seeds, and show the first failure and its remedy; exits 3 if there is a problem",
      example: "--kubeconfig runtime.kubeconfig --bundle incident.tar.gz",
      options: [
        ...reading(),
        new Option("--bundle <file>", "also save the findings and logs as a .tar.gz file, without secret values"),
      ],
      run: async (context) => (await import("./commands/diagnose.ts")).diagnoseCommand(context),
    },
    watch: {
      summary: "keep running, and reconcile when objects drift, the input changes or a renewal is due",
      example: `${FILES} --exports exports.yaml --listen :8080`,
      options: [
        ...reading(),
        FLAGS.exports(),
        FLAGS.withoutKeys(),
        FLAGS.wait(),
        FLAGS.confirm(),
        new Option("--listen <host:port>", "serve /healthz, /readyz and /metrics at this address"),
      ],
      run: async (context) => (await import("./commands/watch.ts")).watchCommand(context),
      writesExports: true,
    },
    init: {
      summary: "write starting imports, or imports that describe a running Helm installation",
      example: "--version v1.149.3 --landscape",
      options: [
        ...kubeconfigFlags().filter(({ long = "" }) => !/^--(hosted|seed)-/.test(long)),
        new Option(
          "--hosted-kubeconfig <file>",
          "the kubeconfig of the hosted or managed cluster, for components other than Gardener",
        ),
        new Option("--version <version>", "the version to deploy"),
        new Option("--etcd-url <url>", "the URL at which Gardener's pods reach etcd"),
        new Option("--landscape", "let Groundwork deploy etcd and the virtual garden too").conflicts([
          "etcdUrl",
          "componentDescriptor",
          "gardenKubeconfig",
          "hostedKubeconfig",
        ]),
        new Option("--from-cluster", "write imports for a Gardener that was installed with its Helm chart").conflicts([
          "landscape",
          "etcdUrl",
          "componentDescriptor",
          "hostedKubeconfig",
        ]),
        new Option("--component <name>", "what to deploy (default: gardener)").choices(
          components.flatMap(({ name, starter }) => (starter ? name : [])),
        ),
        new Option("--imports <file>", "where to write the imports (default: imports.yaml)"),
        new Option(
          "--component-descriptor <file>",
          "where to write the descriptor (default: component-descriptor.yaml)",
        ),
        FLAGS.output(),
      ],
      run: async (context) => (await import("./commands/init.ts")).initCommand(context),
    },
  };
}

async function fromOperation(context: Context): Promise<number> {
  const operation = variable("OPERATION");
  if (operation === "DELETE") return deleteCommand(context);
  if (operation !== "RECONCILE") {
    const found = operation === undefined ? "" : `, not ${JSON.stringify(operation)}`;
    throw usageError(`Give a command, or set OPERATION to RECONCILE or DELETE${found}. See groundwork --help.`);
  }
  if (exportsPath(context.flags)) return reconcileCommand(context);
  throw usageError("Name the exports file with --exports or EXPORTS_PATH.");
}

type Action = Pick<Definition, "run" | "writesExports">;

async function perform(
  { run, writesExports }: Action,
  flags: Flags,
  signal: AbortSignal,
  warnings: string[],
): Promise<number> {
  const log = await openLog(flags);
  for (const warning of warnings) log.reporter.warn(warning);
  const results = writesExports ? resultStream(flags) : process.stdout;
  const print = (text: string): void => {
    log.settle(true);
    results.write(`${text}\n`);
  };
  try {
    return await run({ flags, log, signal, print });
  } catch (error) {
    log.settle(false);
    if (error instanceof ReportedFailure) return reportFailure(error.cause, log.error);
    const code = reportFailure(error, log.error);
    if (flags.output === "json") print(JSON.stringify(failureJson(error), null, 2));
    else if (error instanceof Failure && error.changes.length > 0) print(`Failed after ${summaryLine(error.changes)}.`);
    return code;
  } finally {
    await log.close();
  }
}

/** Parses the arguments and runs the command. */
export async function runProgram(args: string[], signal: AbortSignal): Promise<ExitStatus> {
  let exitStatus: ExitStatus = { code: EXIT.failed, deadlineMs: DEFAULT_TIMEOUT_MS };
  const act = async (action: Action, flags: Flags): Promise<void> => {
    exitStatus = {
      code: await perform(action, flags, signal, ignoredFiles()),
      deadlineMs: flags.timeout ?? DEFAULT_TIMEOUT_MS,
    };
  };
  const program = new Command("groundwork")
    .description("Deploys the Gardener control plane and other control-plane components, in one run.")
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .helpCommand(true)
    .showHelpAfterError("See groundwork --help.")
    .addHelpText("after", FOOTER)
    .action((flags: Flags) => act({ run: fromOperation, writesExports: variable("OPERATION") !== "DELETE" }, flags));
  const general = [
    FLAGS.exports(),
    FLAGS.withoutKeys(),
    FLAGS.timeout(),
    FLAGS.wait(),
    FLAGS.force(),
    FLAGS.purge(),
    FLAGS.confirm(),
    FLAGS.output(),
  ];
  for (const option of [...inputFlags(), ...general, ...logFlags()]) program.addOption(option);

  for (const [name, { summary, example, options, ...action }] of Object.entries(definitions())) {
    const command = program.command(name).description(summary);
    for (const option of [...options, ...logFlags()]) command.addOption(option);
    // Scripts often pass the same arguments to every command, so each command accepts these flags even if it ignores
    // them.
    for (const option of [FLAGS.exports(), FLAGS.withoutKeys(), FLAGS.timeout(), FLAGS.wait(), FLAGS.confirm()]) {
      if (name !== "init" && !options.some(({ long }) => long === option.long)) command.addOption(option.hideHelp());
    }
    command.addHelpText("after", `\nExample:\n  groundwork ${name} ${example}`).action(async (own: Flags) => {
      const before = program.opts<Flags>();
      const overlay = [...(before.overlay ?? []), ...(own.overlay ?? [])];
      const confirm = [...(before.confirm ?? []), ...(own.confirm ?? [])];
      await act(action, { ...before, ...own, overlay, confirm, wait: before.wait !== false && own.wait !== false });
    });
  }

  const ignoredFiles = overriddenFiles([program, ...program.commands]);

  try {
    await program.parseAsync(args, { from: "user" });
    return exitStatus;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const code = error.exitCode === 0 ? EXIT.done : reportFailure(usageError(error.message), () => {});
    return { ...exitStatus, code };
  }
}
