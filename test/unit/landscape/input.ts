import { formatFinding } from "../../../src/imports/findings.ts";
import { loadParts } from "../../../src/landscape/load.ts";
import { partsOf } from "../../../src/operation/parts/list.ts";
import { merged } from "../../bed/merged.ts";
import { inlineTarget, kubeconfig } from "../imports/sample.ts";

export const targetAt = (host) => inlineTarget(kubeconfig(undefined, { server: `https://${host}.invalid` }));

const spec = {
  provider: { type: "test", region: "here" },
  networks: { pods: "10.2.0.0/16", services: "10.0.0.0/16" },
  ingress: { domain: "ingress.example.com" },
  dns: { provider: { type: "test", credentialsRef: { name: "dns" } } },
};

export const entry = (more = {}, name = "first") =>
  merged({ componentConfiguration: { seedConfig: { metadata: { name }, spec } } }, more);
export const configured = (componentConfiguration) => ({ componentConfiguration });
export const specified = (fields) => configured({ seedConfig: { spec: fields } });

export const base = {
  version: "v1.149.3",
  virtualGarden: { etcd: { backup: { remote: "store:bucket", secretRef: { name: "store" } } }, kubeAPIServer: {} },
  gardenerAPIServer: {},
  internalDomain: { domain: "internal.example.com", provider: "test", stringCredentials: { key: "a-dns-key" } },
};

/** `{ parts, errors, warnings }`, with the settings of each part by its name. */
export async function read(imports, source = {}) {
  try {
    const parts = partsOf(await loadParts({ imports: { value: imports }, allow: {}, offline: true, ...source }));
    const warnings = parts.flatMap(({ input }) => input.warnings.map(formatFinding));
    return { parts: Object.fromEntries(parts.map(({ name, input }) => [name, input.settings])), errors: [], warnings };
  } catch (error) {
    if (!error.findings) throw error;
    return { errors: error.findings.map(formatFinding) };
  }
}
