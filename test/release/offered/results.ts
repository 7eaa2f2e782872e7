// Takes a Gardener installation and a landscape through every command, and describes the exit codes, JSON, metrics and variables.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startGardenlet } from "../../bed/gardenlet/index.ts";
import { eventually, garden, pods, reset, runtime, temporaryFolder } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { withBedValues } from "../bed-values.ts";
import { commandOf } from "../build.ts";
import { gathered } from "./traits.ts";

/** Programs branch on the values of these fields. */
const CHOICES =
  /\.(result|component|part|operation|outcome|cluster|state|level|link|links\[\]\.name|error\.kind|credentials\[\]\.(kind|source))$/;
/** The values of these fields are Kubernetes objects or parts of them, whose shape Groundwork does not promise. */
const OPAQUE = /\.(before|after|runtime\[\]|second\[\])$/;

function* fieldsOf(value, path) {
  if (OPAQUE.test(path)) return yield [path];
  yield [path, Array.isArray(value) ? "list" : typeof value, ...(CHOICES.test(path) ? [`value ${value}`] : [])];
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value))
    yield* fieldsOf(inner, path + (Array.isArray(value) ? "[]" : `.${key}`));
}

function* metricsOf(text, source) {
  for (const [, name, type] of text.matchAll(/^# TYPE (\S+) (\S+)$/gm)) yield [`${source} ${name}`, type];
  for (const [, name, labels] of text.matchAll(/^(\w+)\{(.*)\} /gm)) {
    yield [`${source} ${name}`, ...labels.match(/\w+(?==")/g).map((label) => `label ${label}`)];
  }
}

async function watchRows(command, input) {
  const { child, output, done } = command.start(["watch", "--listen", "127.0.0.1:0"], {
    ...input,
    env: { GROUNDWORK_INPUT_REST_SECONDS: "0" },
  });
  const rows = [];
  try {
    const address = await eventually(() => output.stderr.match(/127\.0\.0\.1:\d+/)?.[0]);
    const get = (path) => fetch(`http://${address}${path}`);
    await eventually(async () => (await get("/readyz")).ok);
    for (const path of ["/healthz", "/readyz"]) rows.push([`watch ${path}`, `status ${(await get(path)).status}`]);
    rows.push(...metricsOf(await (await get("/metrics")).text(), "watch"));
  } finally {
    child.kill("SIGTERM");
  }
  return [...rows, ["watch, stopped", `exit ${(await done).code}`]];
}

/** Takes its input from two scenarios. Returns the `results`, and all environment `variables` that were read. */
export async function resultsOf(root, scenarios) {
  const input = await withBedValues(scenarios["gardener in a virtual garden"].input);
  const landscape = await withBedValues(scenarios.landscape.input);
  const folder = temporaryFolder();
  const file = (name, text = "") => (writeFileSync(join(folder, name), text), join(folder, name));
  const variablesFile = file("variables");
  const terminationLog = file("termination-log");
  const preload = JSON.stringify(fileURLToPath(new URL("note-variables.cjs", import.meta.url)));
  const command = commandOf(root, { NODE_OPTIONS: `--require ${preload}`, VARIABLES_READ: variablesFile });

  const rows = [];
  const withImports = (imports) => ({ imports: merged(input.imports, imports) });
  /** `omit` is a field that depends on how far the run has come. */
  async function note(title, args, { omit, ...more } = {}) {
    const result = await command.run([...args, "--output", "json"], { ...input, ...more });
    const json = JSON.parse(result.stdout || "{}");
    delete json[omit];
    rows.push([title, `exit ${result.code}`], ...fieldsOf(json, `${title}: `));
    if (result.exports) rows.push([title, "writes the exports"]);
    return result;
  }

  await reset();
  const init = ["--kubeconfig", file("kubeconfig", runtime.kubeconfig), "--version", "v1.149.3"];
  await note("init", ["init", ...init, "--etcd-url", "http://127.0.0.1:2379"]);
  await note("init of a landscape", ["init", "--landscape", "--version", "v1.149.3"]);
  await note("validate", ["validate"]);
  const { stderr } = await note("bad input", ["validate", "--log-format", "json"], {
    ...withImports({ noSuchField: true }),
    env: { GROUNDWORK_TERMINATION_LOG: terminationLog },
  });
  rows.push(...fieldsOf(JSON.parse(stderr.trim().split("\n").at(-1)), "log: "));
  if (readFileSync(terminationLog, "utf8").includes("noSuchField"))
    rows.push(["bad input", "writes the termination log"]);
  await note("status before the install", ["status"]);
  await note("plan before the install", ["plan"]);
  await note("render", ["render"]);
  await note("render offline", ["render", "--offline"]);
  await note("reconcile", ["reconcile"]);
  await note("OPERATION=RECONCILE", [], { env: { OPERATION: "RECONCILE" } });
  await note("plan", ["plan"]);
  await note("status", ["status"]);
  rows.push(...metricsOf((await command.run(["status", "--output", "prometheus"], input)).stdout, "status"));
  await command.run(["status"], input);
  await note("diagnose", ["diagnose"]);
  const { exports: withoutKeys } = await note("exports without keys", ["reconcile", "--exports-without-keys"]);
  rows.push(["exports without keys", ...Object.keys(withoutKeys).map((name) => `export ${name}`)]);
  rows.push(...(await watchRows(command, input)));

  const edit = [{ op: "replace", path: "/spec/template/spec/containers/0/image", value: "registry.example.test/x:1" }];
  await runtime.patch("Deployment", "garden/gardener-scheduler", edit, { manager: "kubectl-edit" });
  await note("plan after an edit", ["plan"]);
  await note("reconcile after an edit", ["reconcile"]);
  await note("plan of a rotation", ["plan"], withImports({ certificateRotation: { id: "one" } }));
  await note("refusal", ["reconcile"], withImports({ identity: "another-landscape" }));

  const changed = (value) =>
    withImports({ gardenerScheduler: { deploymentConfiguration: { podAnnotations: { attempt: value } } } });
  await pods.set("gardener-scheduler", "crash");
  await note("failure", ["reconcile"], { ...changed("crash"), env: { GROUNDWORK_POD_GRACE_SECONDS: "1" } });
  await pods.release();
  await note("history", ["history"]);
  await pods.set("gardener-scheduler", "unready");
  await note("deadline", ["reconcile", "--timeout=1s"], { ...changed("unready"), omit: "changes" });
  await pods.release();
  await runtime.patch("Deployment", "garden/gardener-scheduler", { spec: { replicas: 0 } });
  await note("diagnose of a stopped program", ["diagnose"], { omit: "lastRun" });
  await note("delete", ["delete"]);
  await note("OPERATION=DELETE", [], { env: { OPERATION: "DELETE" } });

  await reset();
  const gardenlet = startGardenlet(runtime, garden);
  try {
    for (const name of ["validate", "plan", "reconcile", "status", "history"]) {
      await note(`${name} of a landscape`, [name], landscape);
    }
    const metrics = await command.run(["status", "--output", "prometheus"], landscape);
    rows.push(...metricsOf(metrics.stdout, "status of a landscape"));
    await note("delete of a landscape", ["delete"], landscape);
  } finally {
    await gardenlet.stop();
  }

  const variables = readFileSync(variablesFile, "utf8").split("\n");
  return { results: gathered(rows), variables: gathered(variables.map((name) => [name, "is read"])) };
}
