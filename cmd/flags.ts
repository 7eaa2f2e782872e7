import { InvalidArgumentError, Option, type Command } from "commander";
import { tryParseDuration } from "../src/imports/duration.ts";
import { kubeconfigFlags, type KubeconfigFlags } from "./kubeconfigs.ts";

export interface Flags extends KubeconfigFlags {
  imports?: string;
  overlay?: string[];
  only?: string[];
  confirm?: string[];
  offline?: boolean;
  componentDescriptor?: string;
  exports?: string;
  exportsWithoutKeys?: boolean;
  /** Milliseconds. */
  timeout?: number;
  wait?: boolean;
  force?: boolean;
  purge?: boolean;
  allowUnknownFields?: boolean;
  allowUnsupportedVersion?: boolean;
  allowDowngrade?: boolean;
  logLevel?: string;
  logFormat?: "text" | "json";
  output?: "text" | "json" | "prometheus";
  showSecrets?: boolean;
  all?: boolean;
  cluster?: string;
  listen?: string;
  bundle?: string;
  namespace?: string;
  component?: string;
  version?: string;
  runtimeKubeconfig?: string;
  virtualGardenKubeconfig?: string;
  etcdUrl?: string;
  landscape?: boolean;
  fromCluster?: boolean;
}

function timeoutOf(text: string): number {
  const ms = tryParseDuration(text);
  if (ms === undefined || ms <= 0) throw new InvalidArgumentError("Give a duration such as 90s, 15m or 1h30m.");
  return ms;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Functions, because an option belongs to one command. */
export const FLAGS = {
  imports: () => new Option("--imports <file>", "the imports, in YAML or JSON (default: $IMPORTS_PATH)"),
  overlay: () => new Option("--overlay <path>", "a file to merge over the imports; repeatable").argParser(collect),
  only: () =>
    new Option("--only <part>", "control-plane, contents or seed/<name> of a landscape; repeatable").argParser(collect),
  confirm: () =>
    new Option("--confirm <code>", "allow the losses that plan lists under this code; repeatable").argParser(collect),
  descriptor: () =>
    new Option("--component-descriptor <file>", "the component descriptor (default: $COMPONENT_DESCRIPTOR_PATH)"),
  exports: () => new Option("--exports <file>", "where to write the exports (default: $EXPORTS_PATH)"),
  withoutKeys: () =>
    new Option("--exports-without-keys", "leave every key out of the exports, which are then no backup"),
  timeout: () =>
    new Option("--timeout <duration>", "one deadline for the whole run (default: 30m)").argParser(timeoutOf),
  wait: () => new Option("--no-wait", "write every object in order, and wait for no roll-out"),
  force: () => new Option("--force", "delete although Seeds or Shoots exist, or cannot be listed"),
  purge: () => new Option("--purge", "delete the keys too; only after etcd has been wiped"),
  unknownFields: () => new Option("--allow-unknown-fields", "warn of unknown fields instead of refusing them"),
  unsupportedVersion: () =>
    new Option("--allow-unsupported-version", "warn of an unsupported version instead of refusing it"),
  downgrade: () => new Option("--allow-downgrade", "let Gardener go back to an earlier patch release of its minor"),
  logLevel: () =>
    new Option("--log-level <level>", "of the log on stderr (default: info)").choices([
      "debug",
      "info",
      "warn",
      "error",
    ]),
  logFormat: () =>
    new Option("--log-format <format>", "of the log on stderr (default: text)").choices(["text", "json"]),
  output: (...more: string[]) =>
    new Option("-o, --output <format>", "of the result on stdout (default: text)").choices(["text", "json", ...more]),
} satisfies Record<string, () => Option>;

export function inputFlags(): Option[] {
  const allowances = [FLAGS.unknownFields(), FLAGS.unsupportedVersion(), FLAGS.downgrade()];
  return [FLAGS.imports(), FLAGS.overlay(), FLAGS.descriptor(), ...kubeconfigFlags(), FLAGS.only(), ...allowances];
}

export function logFlags(): Option[] {
  return [FLAGS.logLevel(), FLAGS.logFormat()];
}

/** Listens to the commands' parsing. Gives a warning for each file that a later use of its flag has replaced. */
export function overriddenFiles(commands: readonly Command[]): () => string[] {
  const given = new Map<string, string[]>();
  for (const command of commands) {
    for (const name of command.options.filter(({ flags }) => flags.endsWith("<file>")).map((option) => option.name())) {
      command.on(`option:${name}`, (file: string) => given.set(name, [...(given.get(name) ?? []), file]));
    }
  }
  return () =>
    [...given].flatMap(([name, files]) =>
      files
        .filter((file) => file !== files.at(-1))
        .map((file) => `--${name} is given more than once: ${file} is ignored, and only ${files.at(-1)} counts.`),
    );
}
