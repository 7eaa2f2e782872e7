import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { temporaryFolder } from "./groundwork.ts";

/** Whether the tests that need Helm should run. In CI they always run, and so fail if Helm is missing. */
export const hasHelm = Boolean(process.env.BED_HELM || process.env.CI);

/** Runs the real Helm against a cluster of the bed, and gives `{ stdout, stderr }`. A failure throws. */
export function helm(cluster, args) {
  if (!process.env.BED_HELM) throw new Error("This test needs Helm: put it on PATH, or install micromamba.");
  const folder = temporaryFolder();
  writeFileSync(join(folder, "kubeconfig"), cluster.adminKubeconfig, { mode: 0o600 });
  return promisify(execFile)(process.env.BED_HELM, args, {
    env: { HOME: folder, KUBECONFIG: join(folder, "kubeconfig") },
  });
}

/** Installs or upgrades a Helm release that consists of these objects. */
export function installRelease(cluster, { name, namespace, objects }, flags = []) {
  const chart = temporaryFolder();
  mkdirSync(join(chart, "templates"));
  writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: controlplane\nversion: 0.1.0\n");
  writeFileSync(join(chart, "objects.json"), objects.map((object) => JSON.stringify(object)).join("\n---\n"));
  writeFileSync(join(chart, "templates", "objects.yaml"), '{{ .Files.Get "objects.json" }}\n');
  const options = [`--namespace=${namespace}`, "--take-ownership", "--disable-openapi-validation"];
  return helm(cluster, ["upgrade", "--install", name, chart, ...options, ...flags]);
}
