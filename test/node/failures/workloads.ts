// Small workloads, each in a namespace of its own, and the engine's wait for them. No component has so many ways to fail.
import { load } from "js-yaml";
import { readinessRule } from "../../../src/kube/kinds.ts";
import { refOf } from "../../../src/kube/objects.ts";
import { loggingReporter } from "../../../src/operation/model/reporter.ts";
import { LiveCache } from "../../../src/operation/session/live-cache.ts";
import { withSession } from "../../../src/operation/session/session.ts";
import { waitUntilReady } from "../../../src/operation/waiting/index.ts";
import { eventually, runtime } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { loadImages } from "../bed/index.ts";

export const GRACE_MS = 2_000;
export const images = { own: "registry.example.test/shell:1", mirrored: "mirror.example.test/shell:1" };

export function loadShell() {
  return loadImages({ tags: Object.values(images), files: { "/bin/sh": "/bin/sh", "/bin/sleep": "/bin/sleep" } });
}

export async function namespaceFor(name) {
  await runtime.namespace(name);
  await eventually(async () => await runtime.get("ServiceAccount", `${name}/default`));
}

/** Applies the workload `app`, whose one container runs `script`. One that is `neverReady` fails its readiness probe. */
export function deploy(namespace, { kind = "Deployment", script = "sleep 900", neverReady, container, pod, spec }) {
  const labels = { app: "app" };
  const readinessProbe = neverReady && { exec: { command: ["sh", "-c", "exit 1"] } };
  const containers = [{ name: "main", image: images.own, args: ["-c", script], readinessProbe, ...container }];
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 1, containers, ...pod } };
  const own =
    kind === "Job"
      ? { apiVersion: "batch/v1", spec: { template: { spec: { restartPolicy: "Never" } } } }
      : { apiVersion: "apps/v1", spec: { selector: { matchLabels: labels } } };
  return runtime.apply(merged({ kind, metadata: { name: "app", namespace }, spec: { template, ...spec } }, own));
}

/** What admission makes of a pod. A new policy takes a moment to apply. */
export function tryPod(namespace) {
  const pod = { metadata: { name: "trial" }, spec: { containers: [{ name: "main", image: images.own }] } };
  return runtime.raw("POST", `/api/v1/namespaces/${namespace}/pods?dryRun=All`, pod);
}

export const mounting = (source) => ({
  pod: { volumes: [{ name: "x", ...source }] },
  container: { volumeMounts: [{ name: "x", mountPath: "/x" }] },
});

/** Gives `{ kind, message, progress }`, where `kind` is `ready` or that of the failure. */
export async function waitFor(object, kubeconfig = runtime.kubeconfig) {
  const { clusters, users } = load(kubeconfig);
  const format = { name: "test", home: () => ({ name: "test", namespace: object.metadata.namespace }) };
  const input = { format, clusters: { runtime: { ...clusters[0], ...users[0] } }, secrets: [], warnings: [] };
  const progress = [];
  const reporter = loggingReporter({ info: (line) => progress.push(line) });
  const options = { reporter, timeoutMs: 200_000, tuning: { podGraceSeconds: GRACE_MS / 1000 } };
  const target = { cluster: "runtime", ref: refOf(object), ready: readinessRule(object) };
  return withSession(input, options, async (session) => {
    const cache = new LiveCache(session);
    await cache.get(target);
    await waitUntilReady(session, cache, target);
  }).then(
    () => ({ kind: "ready", message: "", progress }),
    ({ kind, message }) => ({ kind, message, progress }),
  );
}
