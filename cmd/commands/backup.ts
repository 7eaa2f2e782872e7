import { listBackups, takeBackup, verifyBackup } from "../../src/landscape/backups/commands.ts";
import { readRemote, readTarget } from "../../src/landscape/backups/input.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";
import { backupListText, backupNowText, backupVerifyText } from "../output/backups.ts";
import { colorsFor, type Colors } from "../output/text.ts";

function show<Report>({ flags, print }: Context, report: Report, text: (report: Report, colors: Colors) => string) {
  print(flags.output === "json" ? JSON.stringify(report, null, 2) : text(report, colorsFor(process.stdout)));
}

export async function backupNowCommand(context: Context): Promise<number> {
  const { parts } = await readInput(context);
  show(context, await takeBackup(parts, runOptions(context)), backupNowText);
  return EXIT.done;
}

export async function backupListCommand(context: Context): Promise<number> {
  const { from, all = false } = context.flags;
  const remote = readRemote(from, "--from");
  const { parts } = await readInput(context);
  const report = await listBackups(parts, remote, runOptions(context));
  show(context, report, (_, colors) => backupListText(report, colors, all));
  return report.result === "listed" ? EXIT.done : EXIT.attention;
}

export async function backupVerifyCommand(context: Context): Promise<number> {
  const { to = "latest", from } = context.flags;
  const choice = { target: readTarget(to, "--to"), from: readRemote(from, "--from") };
  const { parts } = await readInput(context);
  show(context, await verifyBackup(parts, choice, runOptions(context)), backupVerifyText);
  return EXIT.done;
}
