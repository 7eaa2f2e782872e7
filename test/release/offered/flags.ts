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

/** These ways of `init` exclude its other flags, so each is tried by itself. */
const WAYS_OF_INIT = [
  ["--landscape"],
  ["--from-cluster", "--kubeconfig", "--context", "--garden-kubeconfig", "--garden-context"],
];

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
    // The help names the flag for a further cluster's context only beside that for its kubeconfig.
    const contexts = text.match(/--\w+-context/g) ?? [];
    return [...names.split(", "), ...contexts].map((name) => [name, values]);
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
 * What the command says against the flags. They are given together, once for each value. The paths of the imports
 * and the kubeconfigs are a folder, so a run that accepts its flags ends with a complaint about that path, and reaches
 * no cluster.
 */
export async function refusalsOf(command, line, flags) {
  const words = line.split(" ").slice(1);
  const endsAtOnce = ([name, values]) => values.length === 0 && /^(-h|--help|-V|--version)$/.test(name);
  const ways = words[0] === "init" ? WAYS_OF_INIT.filter(([name]) => name in flags) : [];
  const others = Object.keys(flags).filter((name) => !endsAtOnce([name, flags[name]]) && !ways.flat().includes(name));
  const folder = temporaryFolder();
  const argumentsOf = (names, round = 0) =>
    names.flatMap((name) => {
      if (/^--imports$|kubeconfig$/.test(name)) return [name, folder];
      const values = flags[name];
      return values.length > 0 ? [name, values[round % values.length]] : [name];
    });
  const rounds = Math.max(...others.map((name) => flags[name].length));
  const lines = [
    ...Array.from({ length: rounds }, (_, round) => argumentsOf(others, round)),
    ...ways.map((way) => argumentsOf([...way, "--imports", "--version"])),
  ];
  const trials = [
    ...Object.entries(flags)
      .filter(endsAtOnce)
      .map(([name]) => ({ args: [name], code: 0, mention: "" })),
    ...lines.map((args) => ({ args, code: 2, mention: folder })),
  ];
  const refusals = trials.map(async ({ args, code, mention }) => {
    const result = await command.run([...words, ...args], { env: { OPERATION: "RECONCILE" } });
    const accepted = result.code === code && result.stderr.includes(mention);
    return accepted ? [] : [`${line} ${args.join(" ")} ended with ${result.code}: ${result.stderr}`];
  });
  return (await Promise.all(refusals)).flat();
}
