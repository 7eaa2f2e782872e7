import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import valid from "semver/functions/valid.js";
import { describeReadError, readText } from "../../src/imports/document/file.ts";
import { Findings } from "../../src/imports/findings.ts";
import { parseKubeconfig, type ClusterAccess } from "../../src/imports/kubeconfig/index.ts";
import { localAccess } from "../../src/imports/kubeconfig/local-access.ts";
import { targetOf } from "../../src/imports/kubeconfig/target.ts";
import { toYaml } from "../../src/imports/document/yaml.ts";
import { messageOf } from "../../src/kube/errors.ts";
import type { Starter } from "../../src/operation/component.ts";
import { components } from "../../src/landscape/components.ts";
import { usageError, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInTime } from "../input.ts";

/** The imports travel to other machines, where the kubeconfig's certificate files are not. */
async function withFilesInline<Part extends Record<string, unknown>>(part: Part, fields: string[]): Promise<Part> {
  const entries = Object.entries(part).map(async ([field, value]) =>
    fields.includes(field) ? [`${field}-data`, await readFile(String(value), "base64")] : [field, value],
  );
  return Object.fromEntries(await Promise.all(entries)) as Part;
}

async function readTarget(flag: string, file: string, findings: Findings): Promise<object | undefined> {
  const text = await readText(file).catch((error: unknown) =>
    findings.error([flag], `${file}: ${describeReadError(error)}`),
  );
  const parsed = text === undefined ? undefined : parseKubeconfig(text, [flag], findings);
  const access: ClusterAccess | undefined = parsed && localAccess(parsed, dirname(resolve(file)), [flag], findings);
  if (!access || findings.errors.length > 0) return undefined;
  return targetOf({
    cluster: await withFilesInline(access.cluster, ["certificate-authority"]),
    user: await withFilesInline(access.user, ["client-certificate", "client-key"]),
  });
}

function descriptorOf({ component: name, images }: Starter, version: string): object {
  const resources = Object.entries(images(version)).map(([resource, imageReference]) => ({
    ...{ name: resource, version, type: "ociImage", relation: "external" },
    access: { type: "ociRegistry", imageReference },
  }));
  const component = { name, version, provider: "internal", repositoryContexts: [], resources };
  return { meta: { schemaVersion: "v2" }, component };
}

async function write(path: string, content: object, mode: number): Promise<void> {
  const text = path.endsWith(".json") ? `${JSON.stringify(content, null, 2)}\n` : toYaml(content);
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFile(path, text, { flag: "wx", mode }))
    .catch((error: unknown) => Promise.reject(usageError(`Cannot write ${path}: ${messageOf(error)}`)));
}

export async function initCommand(context: Context): Promise<number> {
  const { flags, print } = context;
  const { component: name = "gardener", version = "", etcdUrl, landscape = false } = flags;
  const { imports = "imports.yaml", componentDescriptor = "component-descriptor.yaml" } = flags;
  const { starter, clusters } = components.find((component) => component.name === name) ?? {};
  const [homeField = "runtimeCluster"] = clusters?.runtime?.path ?? [];
  if (!starter) throw usageError(`There is no starting file for ${name}.`);

  const findings = new Findings();
  if (!valid(version)) findings.error(["--version"], "give the version to deploy, such as v1.149.3");
  if (landscape && name !== "gardener") findings.error(["--landscape"], "applies only to Gardener");
  if (!flags.runtimeKubeconfig) findings.error(["--runtime-kubeconfig"], "give the runtime cluster's kubeconfig file");
  if (flags.virtualGardenKubeconfig && flags.hostedKubeconfig) {
    findings.error(["--hosted-kubeconfig"], "cannot be given together with --virtual-garden-kubeconfig");
  }
  if (resolve(imports) === resolve(componentDescriptor)) findings.error(["--imports"], "is also the descriptor's path");
  for (const [flag, path] of [
    ["--imports", imports],
    ["--component-descriptor", componentDescriptor],
  ] as const) {
    if (existsSync(path)) findings.error([flag], `${path} exists already; remove it or name another file`);
  }
  const targetFrom = (flag: string, file: string | undefined): Promise<object | undefined> | undefined =>
    file === undefined ? undefined : readInTime(context, [file], () => readTarget(flag, file, findings));
  const runtimeCluster = await targetFrom("--runtime-kubeconfig", flags.runtimeKubeconfig);
  const target =
    (await targetFrom("--virtual-garden-kubeconfig", flags.virtualGardenKubeconfig)) ??
    (await targetFrom("--hosted-kubeconfig", flags.hostedKubeconfig));
  findings.throwIfErrors();

  const given = { version, target, etcdUrl, landscape };
  await write(imports, { ...starter.imports(given), [homeField]: runtimeCluster }, 0o600);
  await write(componentDescriptor, descriptorOf(starter, version), 0o644);

  const advice = starter.advice(given);
  const next = `Then run: groundwork plan --imports ${imports} --component-descriptor ${componentDescriptor}`;
  const text = [`Wrote ${imports}, which holds credentials, and ${componentDescriptor}.`, ...advice, next].join("\n");
  const json = { result: "written", component: name, imports, componentDescriptor, advice };
  print(flags.output === "json" ? JSON.stringify(json, null, 2) : text);
  return EXIT.done;
}
