import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatFinding, InputError } from "../../../src/imports/findings.ts";
import { loadInput } from "../../../src/imports/load.ts";
import { versionToDeploy } from "../../../src/imports/version.ts";

export const folder = mkdtempSync(join(tmpdir(), "groundwork-imports-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

export function file(name, content) {
  // Truncating a file in place makes some file systems flush it, which is slow.
  rmSync(join(folder, name), { force: true });
  writeFileSync(
    join(folder, name),
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  return join(folder, name);
}

export const token = "t0ken-Zq8vXw3LmPa9";

export function kubeconfig(user = { token }, cluster = {}) {
  return {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "main",
    contexts: [{ name: "main", context: { cluster: "one", user: "admin" } }],
    clusters: [{ name: "one", cluster: { server: "https://api.cluster.invalid", ...cluster } }],
    users: [{ name: "admin", user }],
  };
}

export const inlineTarget = (config = kubeconfig()) => ({ spec: { config: { kubeconfig: JSON.stringify(config) } } });

export const imageResource = (name, imageReference, more = {}) => ({
  name,
  type: "ociImage",
  access: { type: "ociRegistry", imageReference },
  ...more,
});

export const descriptor = {
  component: {
    name: "example.test/sample",
    version: "v1.2.3",
    resources: [imageResource("app", "registry.example/app:v1.2.3")],
  },
};

/** A component that exists only here. Its name leads from schemas/ to the schema beside this file. */
export const sample = {
  name: "../test/unit/imports/sample",
  block: "sample",
  spellings: [
    { within: ["sample", "domains", "*"], old: "Zone", current: "zone" },
    { within: [], old: "Sample", current: "sample" },
  ],
  clusters: {
    hosted: { path: ["hostedCluster"], label: "hosted cluster", used: (imports) => Boolean(imports.hostedCluster) },
  },
  configure(input) {
    const { sample: block } = input.imports;
    if (block.name === "reserved") input.findings.error(["sample", "name"], "is reserved");
    if (block.ca?.key && !block.ca.crt) input.findings.error(["sample", "ca", "crt"], "is required with key");
    const version = versionToDeploy(input, { imported: input.imports.version, resource: "app" });
    const zones = block.domains?.map(({ domain }) => domain.toUpperCase());
    return { block, zones, version, image: input.descriptor.image("app", { version }) };
  },
};

export const runtimeLine = `runtimeCluster: ${JSON.stringify(inlineTarget())}\n`;

export function load(content, { unknownFields = false, formats = [sample], ...source } = {}) {
  return loadInput(formats, {
    imports: { path: file("imports.yaml", content) },
    descriptorPath: source.descriptorPath ?? file("descriptor.json", descriptor),
    allow: { unknownFields, unsupportedVersion: false },
    now: new Date(),
    ...source,
  });
}

export const lines = (findings) => findings.map((finding) => formatFinding(finding).replaceAll(`${folder}/`, ""));

/** The lines of the refusal; fails if the input is accepted or something else is thrown. */
export async function refusal(content, source) {
  const error = await load(content, source).then(
    () => new Error("the input was accepted"),
    (thrown) => thrown,
  );
  if (!(error instanceof InputError)) throw error;
  return lines(error.findings);
}
