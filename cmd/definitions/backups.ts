import { Option } from "commander";
import { FLAGS } from "../flags.ts";
import { FILES, reading, type Definitions } from "./definition.ts";

const POINTS = "latest, a time such as 2027-01-05T09:30:00Z, a revision, or a snapshot's name";

function fromFlag(): Option {
  return new Option("--from <path>", "read this rclone path instead of the garden's store, with the same credentials");
}

/** The commands for a garden whose etcd Groundwork deploys. */
export function backupCommands(): Definitions {
  return {
    backup: {
      summary: "take, list or verify the backups of the garden's etcd",
      commands: {
        now: {
          summary: "take a snapshot",
          example: FILES,
          options: reading(),
          run: async (context) => (await import("../commands/backup.ts")).backupNowCommand(context),
        },
        list: {
          summary: "show the snapshots and the spans of time that can be restored; exits 3 if latest cannot be",
          example: FILES,
          options: [...reading(), fromFlag(), new Option("--all", "show every snapshot and span")],
          run: async (context) => (await import("../commands/backup.ts")).backupListCommand(context),
        },
        verify: {
          summary: "restore a backup beside the garden, and prove that the keys read every object",
          example: `${FILES} --age-identity key.txt`,
          options: [...reading(), new Option("--to <point>", `${POINTS} (default: latest)`), fromFlag()],
          run: async (context) => (await import("../commands/backup.ts")).backupVerifyCommand(context),
        },
      },
    },
    restore: {
      summary: "bring back the garden's data from a backup or a surviving member, and then reconcile",
      example: `${FILES} --to latest --age-identity key.txt --exports exports.yaml`,
      options: [
        new Option("--to <point>", `required: ${POINTS}`),
        fromFlag(),
        new Option("--dry-run", "only show what would be restored and given up; exits 3 if there is a restore to make"),
        ...reading(),
        FLAGS.exports(),
        FLAGS.withoutKeys(),
        FLAGS.confirm(),
      ],
      run: async (context) => (await import("../commands/restore.ts")).restoreCommand(context),
      writesExports: true,
    },
  };
}
