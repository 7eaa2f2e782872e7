import { listBackups, takeBackup, verifyBackup } from "../landscape/backups/commands.ts";
import { readRemote, readTarget } from "../landscape/backups/input.ts";
import type { BackupOperations } from "./api.ts";
import { withParts, type Options } from "./call.ts";

export function backupOperations(options: Options): BackupOperations {
  return {
    backupNow: (call = {}) => withParts(options, call, takeBackup),
    listBackups: (call = {}) =>
      withParts(options, call, (parts, run) => listBackups(parts, readRemote(call.from, "from"), run)),
    verifyBackup: ({ to = "latest", from, ...call } = {}) =>
      withParts(options, call, (parts, run) =>
        verifyBackup(parts, { target: readTarget(to, "to"), from: readRemote(from, "from") }, run),
      ),
  };
}
