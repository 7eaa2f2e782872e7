import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./eventually.ts";
import { quickStart, temporaryFolder } from "./groundwork.ts";

/** A folder with the imports, the descriptor and a named pipe called `pipe`, in which the built command runs. */
export function workplace({ imports, descriptor }) {
  const folder = temporaryFolder();
  const write = (name, content) =>
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  write("imports.yaml", imports);
  write("descriptor.yaml", descriptor);
  execFileSync("mkfifo", [join(folder, "pipe")]);

  /** `line` is the arguments and redirections, as a shell reads them. */
  const start = (line, env) => {
    const child = spawn("sh", ["-c", `exec "$0" "$@" ${line}`, process.execPath, ...quickStart], {
      cwd: folder,
      stdio: ["ignore", "pipe", "pipe"],
      env: {
        PATH: process.env.PATH,
        IMPORTS_PATH: "imports.yaml",
        COMPONENT_DESCRIPTOR_PATH: "descriptor.yaml",
        ...env,
      },
    });
    const run = { stdout: "", stderr: "", signal: (name) => child.kill(name) };
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (run[name] += text));
    const kill = () => child.kill("SIGKILL");
    process.once("exit", kill);
    run.done = once(child, "close").then(([code]) => {
      process.off("exit", kill);
      return { code, stdout: run.stdout, stderr: run.stderr };
    });
    run.logged = (text) => eventually(() => run.stderr.includes(text));
    return run;
  };
  return {
    folder,
    write,
    start,
    read: (name) => readFileSync(join(folder, name), "utf8"),
    run: (line, env) => start(line, env).done,
  };
}
