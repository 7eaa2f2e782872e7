// The flags of each command. They are read from the release's help, and later tried, so one may be hidden but not dropped.
import { temporaryFolder } from "../../bed/groundwork.ts";

const SAMPLES = {
  "<duration>": "90s",
  "<host:port>": "127.0.0.1:0",
  "<version>": "v1.149.3",
  "<url>": "http://127.0.0.1:2379",
};
/** Every command but `init` takes them, whether or not its help says so. */
const SHARED = { "--exports": ["file"], "--timeout": ["90s"], "--no-wait": [] };

const sectionOf = (help, title) =>
  help
    .split(`\n${title}:\n`)[1]
    .split("\n\n")[0]
    .split(/\n(?= {2}\S)/);

function flagsIn(help) {
  const entries = sectionOf(help, "Options").flatMap((text) => {
    const [, names, argument] = text.match(/^ {2}((?:-\w, )?--[\w-]+)(?: (<.+?>))?/);
    const choices = text.match(/\(choices:([^)]+)\)/)?.[1].match(/(?<=")[\w-]+(?=")/g);
    const values = choices ?? (argument ? [SAMPLES[argument] ?? "file"] : []);
    return names.split(", ").map((name) => [name, values]);
  });
  return Object.fromEntries(entries);
}

/** `{ "groundwork plan": { "--output": ["text", "json"], … }, … }`, with values that each flag takes. */
export async function flagsOf(command) {
  const helpOf = async (...words) => (await command.run([...words, "--help"])).stdout;
  const general = await helpOf();
  const names = sectionOf(general, "Commands").map((text) => text.trim().split(" ")[0]);
  const commands = { groundwork: flagsIn(general) };
  for (const name of names.filter((each) => each !== "help")) {
    commands[`groundwork ${name}`] = { ...(name !== "init" && SHARED), ...flagsIn(await helpOf(name)) };
  }
  return commands;
}

/**
 * What the command says against the flags. They are given together, once for each value. The imports' path is a
 * folder, so a run that accepts its flags ends with a complaint about that path, and reaches no cluster.
 */
export async function refusalsOf(command, line, flags) {
  const words = line.split(" ").slice(1);
  const endsAtOnce = ([name, values]) => values.length === 0 && /^(-h|--help|-V|--version)$/.test(name);
  const others = Object.entries(flags).filter((flag) => !endsAtOnce(flag));
  const folder = temporaryFolder();
  const argumentsAt = (round) =>
    others.flatMap(([name, values]) => {
      if (name === "--imports") return [name, folder];
      return values.length > 0 ? [name, values[round % values.length]] : [name];
    });
  const rounds = Math.max(...others.map(([, values]) => values.length));
  const trials = [
    ...Object.entries(flags)
      .filter(endsAtOnce)
      .map(([name]) => ({ args: [name], code: 0, mention: "" })),
    ...Array.from({ length: rounds }, (_, round) => ({ args: argumentsAt(round), code: 2, mention: folder })),
  ];
  const refusals = trials.map(async ({ args, code, mention }) => {
    const result = await command.run([...words, ...args], { env: { OPERATION: "RECONCILE" } });
    const accepted = result.code === code && result.stderr.includes(mention);
    return accepted ? [] : [`${line} ${args.join(" ")} ended with ${result.code}: ${result.stderr}`];
  });
  return (await Promise.all(refusals)).flat();
}
