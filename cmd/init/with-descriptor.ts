import { stateClusterOf } from "../../src/imports/clusters.ts";
import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { documentFinding, readText } from "../../src/imports/document/file.ts";
import { Findings } from "../../src/imports/findings.ts";
import { parseKubeconfig, type ClusterAccess } from "../../src/imports/kubeconfig/index.ts";
import { localAccess } from "../../src/imports/kubeconfig/local-access.ts";
import { targetOf } from "../../src/imports/kubeconfig/target.ts";
import type { Component, Starter } from "../../src/operation/model/component.ts";
import type { Context } from "../context.ts";
import { readWithDeadline } from "../input.ts";
import { checkAbsent, DEFAULT_IMPORTS, writeDocument, type InitResult } from "./files.ts";
import { checkStarterFlags, descriptorOf } from "./trial.ts";

/** Inlines the kubeconfig's certificate files, because the imports will be used on machines that do not have them. */
async function withFilesInline<Part extends Record<string, unknown>>(part: Part, fields: string[]): Promise<Part> {
  const base64Of = async (file: string): Promise<string> =>
    Buffer.from(legacyHookDecode(await readFile(file))).toString("base64");
  const entries = Object.entries(part).map(async ([field, value]) =>
    fields.includes(field) ? [`${field}-data`, await base64Of(String(value))] : [field, value],
  );
  return Object.fromEntries(await Promise.all(entries)) as Part;
}

async function readTarget(
  flag: string,
  file: string,
  context: string | undefined,
  findings: Findings,
): Promise<object | undefined> {
  const text = await readText(file).catch((error: unknown) =>
    findings.error([flag], documentFinding(error, file, undefined).message),
  );
  const parsed = text === undefined ? undefined : parseKubeconfig(text, [flag], findings, context);
  const access: ClusterAccess | undefined = parsed && localAccess(parsed, dirname(resolve(file)), [flag], findings);
  if (!access || findings.errors.length > 0) return undefined;
  return targetOf({
    cluster: await withFilesInline(access.cluster, ["certificate-authority"]),
    user: await withFilesInline(access.user, ["client-certificate", "client-key"]),
  });
}

/** Writes imports that include their Targets, and a component descriptor with the published images. */
export async function initWithDescriptor(
  context: Context,
  component: Component,
  starter: Starter,
): Promise<InitResult> {
  const { flags } = context;
  const { version = "", etcdUrl } = flags;
  const { imports = DEFAULT_IMPORTS, componentDescriptor = "component-descriptor.yaml" } = flags;

  const findings = new Findings();
  await checkStarterFlags(flags, component, starter, findings);
  if (etcdUrl !== undefined && !starter.describe) findings.error(["--etcd-url"], "applies only to Gardener");
  if (!flags.kubeconfig) findings.error(["--kubeconfig"], "give the runtime cluster's kubeconfig file");
  if (flags.gardenKubeconfig && flags.hostedKubeconfig) {
    findings.error(["--hosted-kubeconfig"], "cannot be given together with --garden-kubeconfig");
  }
  if (resolve(imports) === resolve(componentDescriptor)) findings.error(["--imports"], "is also the descriptor's path");
  checkAbsent("--imports", imports, findings);
  checkAbsent("--component-descriptor", componentDescriptor, findings);
  const targetFrom = (flag: string, file?: string, chosen?: string): Promise<object | undefined> | undefined =>
    file === undefined ? undefined : readWithDeadline(context, [file], () => readTarget(flag, file, chosen, findings));
  const runtimeCluster = await targetFrom("--kubeconfig", flags.kubeconfig, flags.context);
  const target =
    (await targetFrom("--garden-kubeconfig", flags.gardenKubeconfig, flags.gardenContext)) ??
    (await targetFrom("--hosted-kubeconfig", flags.hostedKubeconfig));
  findings.throwIfErrors();

  const [homeField = "runtimeCluster"] = component.clusters?.[stateClusterOf(component)]?.path ?? [];
  const given = { version, target, etcdUrl, landscape: false };
  await writeDocument(imports, { ...starter.imports(given), [homeField]: runtimeCluster }, { mode: 0o600 });
  await writeDocument(componentDescriptor, descriptorOf(starter, version));

  const advice = starter.advice(given);
  const next = `Then run: groundwork plan --imports ${imports} --component-descriptor ${componentDescriptor}`;
  return {
    lines: [`Wrote ${imports}, which holds credentials, and ${componentDescriptor}.`, ...advice, next],
    fields: { imports, componentDescriptor, advice },
    secretFiles: [imports],
  };
}
