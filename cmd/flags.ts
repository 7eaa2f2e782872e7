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
  restoreFrom?: string;
  ageIdentity?: string;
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
  output?: "text" | "json" | "prometheus" | "markdown";
  showSecrets?: boolean;
  all?: boolean;
  to?: string;
  from?: string;
  dryRun?: boolean;
  cluster?: string;
  listen?: string;
  bundle?: string;
  namespace?: string;
  component?: string;
  version?: string;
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

/** Each entry is a function, because an Option object can belong to only one command. */
export const FLAGS = {
  imports: () => new Option("--imports <file>", "the imports, in YAML or JSON (default: $IMPORTS_PATH)"),
  overlay: () =>
    new Option("--overlay <path>", "a file to merge over the imports (can be repeated)").argParser(collect),
  only: () =>
    new Option(
      "--only <part>",
      "work only on this part of a landscape: control-plane, admission, contents or seed/<name> (can be repeated)",
    ).argParser(collect),
  confirm: () =>
    new Option("--confirm <code>", "allow the losses that plan lists under this code (can be repeated)").argParser(
      collect,
    ),
  descriptor: () =>
    new Option("--component-descriptor <file>", "the component descriptor (default: $COMPONENT_DESCRIPTOR_PATH)"),
  restoreFrom: () =>
    new Option("--restore-from <file>", "earlier exports, open or sealed, from which to take the keys"),
  ageIdentity: () => new Option("--age-identity <file>", "the private age key that opens sealed exports"),
  exports: () => new Option("--exports <file>", "where to write the exports (default: $EXPORTS_PATH)"),
  withoutKeys: () =>
    new Option("--exports-without-keys", "leave all keys out of the exports; you cannot restore from such exports"),
  timeout: () =>
    new Option("--timeout <duration>", "the time limit for the whole run (default: 30m)").argParser(timeoutOf),
  wait: () => new Option("--no-wait", "apply all objects in order, without waiting for rollouts"),
  force: () => new Option("--force", "delete even if Seeds or Shoots exist, or cannot be listed"),
  purge: () => new Option("--purge", "also delete the keys; use this only after you have wiped etcd"),
  unknownFields: () => new Option("--allow-unknown-fields", "warn about unknown fields instead of failing"),
  unsupportedVersion: () =>
    new Option("--allow-unsupported-version", "warn about an unsupported version instead of failing"),
  downgrade: () =>
    new Option("--allow-downgrade", "allow an earlier patch release of the installed Gardener minor version"),
  logLevel: () =>
    new Option("--log-level <level>", "the level of the log on stderr (default: info)").choices([
      "debug",
      "info",
      "warn",
      "error",
    ]),
  logFormat: () =>
    new Option("--log-format <format>", "the format of the log on stderr (default: text)").choices(["text", "json"]),
  output: (...more: string[]) =>
    new Option("-o, --output <format>", "the format of the result on stdout (default: text)").choices([
      "text",
      "json",
      ...more,
    ]),
} satisfies Record<string, () => Option>;

export function inputFlags(): Option[] {
  const allowances = [FLAGS.unknownFields(), FLAGS.unsupportedVersion(), FLAGS.downgrade()];
  const files = [FLAGS.imports(), FLAGS.overlay(), FLAGS.descriptor(), FLAGS.restoreFrom(), FLAGS.ageIdentity()];
  return [...files, ...kubeconfigFlags(), FLAGS.only(), ...allowances];
}

export function logFlags(): Option[] {
  return [FLAGS.logLevel(), FLAGS.logFormat()];
}

/**
 * Watches for file flags that are given more than once. The returned function lists a warning for each ignored file.
 */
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
