import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, type Finding, type Findings } from "../../src/imports/findings.ts";
import { loadInput } from "../../src/imports/load.ts";
import { isVersion } from "../../src/imports/version.ts";
import type { Component, Starter } from "../../src/operation/model/component.ts";
import type { Flags } from "../flags.ts";

export function descriptorOf({ component: name, images }: Starter, version: string): object {
  const resources = Object.entries(images(version)).map(([resource, imageReference]) => ({
    name: resource,
    version,
    type: "ociImage",
    relation: "external",
    access: { type: "ociRegistry", imageReference },
  }));
  const component = { name, version, provider: "internal", repositoryContexts: [], resources };
  return { meta: { schemaVersion: "v2" }, component };
}

/** The flag that a field of the starting imports comes from. The user fills in all other fields later. */
function flagBehind({ path }: Finding): string | undefined {
  if (path.includes("version") || path.includes("versions")) return "--version";
  return path.at(-2) === "etcd" && path.at(-1) === "url" ? "--etcd-url" : undefined;
}

/** Reports what `validate` would refuse in starting files with this `--version` and `--etcd-url`. */
export async function checkStarterFlags(
  { version = "", etcdUrl, allowUnsupportedVersion = false }: Flags,
  component: Component,
  starter: Starter,
  findings: Findings,
): Promise<void> {
  if (!isVersion(version)) return findings.error(["--version"], "give the version to deploy, such as v1.149.3");
  const folder = await mkdtemp(join(tmpdir(), "groundwork-"));
  try {
    const descriptorPath = join(folder, "descriptor.json");
    await writeFile(descriptorPath, JSON.stringify(descriptorOf(starter, version)));
    const value = starter.imports({ version, target: undefined, etcdUrl, landscape: false });
    const allow = { unknownFields: false, unsupportedVersion: allowUnsupportedVersion, downgrade: false };
    await loadInput([component], { imports: { value }, descriptorPath, allow, offline: true });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const finding of error.findings) {
      const flag = flagBehind(finding);
      if (flag) findings.error([flag], finding.message.replace(", which the component descriptor gives,", ""));
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
