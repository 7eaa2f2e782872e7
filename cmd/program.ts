import { Command, CommanderError, type Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { DEFAULT_TIMEOUT_MS } from "../src/operation/session/session.ts";
import { fromOperation } from "./commands/operations.ts";
import { usageError, variable } from "./context.ts";
import { backupCommands } from "./definitions/backups.ts";
import { FILES, type Definitions } from "./definitions/definition.ts";
import { initCommands } from "./definitions/init.ts";
import { installationCommands } from "./definitions/installation.ts";
import type { ExitStatus } from "./drain.ts";
import { EXIT, reportFailure } from "./exit.ts";
import { FLAGS, inputFlags, logFlags, overriddenFiles, type Flags } from "./flags.ts";
import { perform, type Runnable } from "./perform.ts";

type Act = (runnable: Runnable, flags: Flags) => Promise<void>;

const FOOTER = `
Without a command, the operation comes from OPERATION (RECONCILE or DELETE).
TARGET_PATH may name a file with a Target that Landscaper has resolved.

Exit codes:
  0  done                             3  plan found changes, or status or diagnose found a problem
  1  failed or refused                4  the deadline passed; a retry may succeed
  2  bad input; nothing was written

Example:
  groundwork reconcile ${FILES} --exports exports.yaml`;

/** Scripts often pass the same arguments to every command, so each command accepts these even if it ignores them. */
function toleratedFlags(): Option[] {
  return [FLAGS.exports(), FLAGS.withoutKeys(), FLAGS.timeout(), FLAGS.wait(), FLAGS.confirm()];
}

/** Joins the flags before a command's name with those after it. */
function joined(before: Flags, own: Flags): Flags {
  const overlay = [...(before.overlay ?? []), ...(own.overlay ?? [])];
  const confirm = [...(before.confirm ?? []), ...(own.confirm ?? [])];
  return { ...before, ...own, overlay, confirm, wait: before.wait !== false && own.wait !== false };
}

/** Gives the commands that it has added, without the groups. `path` is how the user calls `parent`. */
function addCommands(parent: Command, path: string, definitions: Definitions, act: Act): Command[] {
  return Object.entries(definitions).flatMap(([name, definition]) => {
    const command = parent.command(name).description(definition.summary);
    if ("commands" in definition) return addCommands(command, `${path} ${name}`, definition.commands, act);
    const { example, options } = definition;
    const isOwn = ({ long }: Option): boolean => options.some((own) => own.long === long);
    const ignored = name === "init" ? [] : toleratedFlags().filter((option) => !isOwn(option));
    for (const option of [...options, ...logFlags()]) command.addOption(option);
    for (const option of ignored) command.addOption(option.hideHelp());
    return command
      .addHelpText("after", `\nExample:\n  ${path} ${name} ${example}`)
      .action((flags: Flags) => act(definition, flags));
  });
}

/** Parses the arguments and runs the command. */
export async function runProgram(args: string[], signal: AbortSignal): Promise<ExitStatus> {
  let exitStatus: ExitStatus = { code: EXIT.failed, deadlineMs: DEFAULT_TIMEOUT_MS };
  const act: Act = async (runnable, flags) => {
    exitStatus = {
      code: await perform(runnable, { args, flags, signal }, ignoredFiles()),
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

  const definitions = { ...installationCommands(), ...backupCommands(), ...initCommands() };
  const commands = addCommands(program, program.name(), definitions, (runnable, own) =>
    act(runnable, joined(program.opts<Flags>(), own)),
  );
  const ignoredFiles = overriddenFiles([program, ...commands]);

  try {
    await program.parseAsync(args, { from: "user" });
    return exitStatus;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const code = error.exitCode === 0 ? EXIT.done : reportFailure(usageError(error.message), () => {});
    return { ...exitStatus, code };
  }
}
