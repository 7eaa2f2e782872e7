import type { FieldPath, Findings } from "../findings.ts";
import { parseKubeconfig } from "./index.ts";
import type { ClusterAccess } from "./index.ts";
import { child, DocumentError, fromValue, showKey, textAt, toValue } from "../document/tree.ts";
import type { Tree } from "../document/tree.ts";
import { targetShape } from "../schema/violations.ts";
import { parseTree, toYaml } from "../document/yaml.ts";

const targetType = "landscaper.gardener.cloud/kubernetes-cluster";
const inlineRemedy =
  "put the kubeconfig into spec.config.kubeconfig (a blueprint can issue one with getServiceAccountKubeconfig)";

/**
 * The content of the file at `TARGET_PATH`, where Landscaper writes the deploy item's own Target, or why that file
 * cannot be used.
 */
export type ResolvedTarget = { tree: Tree } | { problem: string };

/** The text of a Target's kubeconfig, and the field that holds it. Returns undefined after reporting a fault. */
export function targetKubeconfig(
  target: unknown,
  path: FieldPath,
  findings: Findings,
  resolved?: ResolvedTarget,
): { text: string; path: FieldPath } | undefined {
  const refuse = (below: string[], message: string) => void findings.error([...path, ...below], message);
  const tree = fromValue(target);
  const config = child(tree, "spec", "config");
  if (target === undefined) return refuse([], "is required");
  if (child(tree, "spec")?.kind !== "mapping") return refuse([], `must be a Landscaper Target: ${targetShape}`);
  if ((textAt(tree, "spec", "type") ?? targetType) !== targetType)
    return refuse(["spec", "type"], `must be ${targetType}`);

  if (child(tree, "spec", "secretRef")) {
    if (!isEmpty(config)) return refuse(["spec"], "sets both config and secretRef; remove one");
    const content = resolvedContent(tree, resolved);
    if ("problem" in content) return refuse(["spec", "secretRef"], `${content.problem}; ${inlineRemedy}`);
    return { text: content.text, path: [...path, "spec", "secretRef"] };
  }

  const kubeconfig = child(config, "kubeconfig");
  if (child(kubeconfig, "secretRef")) {
    return refuse(
      ["spec", "config", "kubeconfig", "secretRef"],
      `is a retired form that Landscaper never resolves; move it to spec.secretRef, or ${inlineRemedy}`,
    );
  }
  if (kubeconfig && !isEmpty(kubeconfig))
    return { text: asText(kubeconfig), path: [...path, "spec", "config", "kubeconfig"] };
  const tokenless = ["oidcConfig", "selfConfig"].find((name) => child(config, name));
  if (tokenless) {
    return refuse(
      ["spec", "config", tokenless],
      `cannot be used, as Landscaper gives a container no token for it; ${inlineRemedy}`,
    );
  }
  if (config && (child(config, "clusters") || textAt(config)))
    return { text: asText(config), path: [...path, "spec", "config"] };
  return refuse(["spec", "config", "kubeconfig"], "is required, and holds the kubeconfig's content");
}

/** The cluster and user that a Target stands for, or undefined after reporting why there are none. */
export function resolveTarget(
  target: unknown,
  path: FieldPath,
  findings: Findings,
  resolved?: ResolvedTarget,
): ClusterAccess | undefined {
  const kubeconfig = targetKubeconfig(target, path, findings, resolved);
  return kubeconfig && parseKubeconfig(kubeconfig.text, kubeconfig.path, findings);
}

/** The text of a kubeconfig that holds just this access. */
export function kubeconfigOf({ cluster, user }: ClusterAccess): string {
  return toYaml({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "default",
    contexts: [{ name: "default", context: { cluster: "default", user: "default" } }],
    clusters: [{ name: "default", cluster }],
    users: [{ name: "default", user }],
  });
}

/** The Target that stands for this access. */
export function targetOf(access: ClusterAccess): object {
  const kubeconfig = kubeconfigOf(access);
  return {
    apiVersion: "landscaper.gardener.cloud/v1alpha1",
    kind: "Target",
    spec: { type: targetType, config: { kubeconfig } },
  };
}

function resolvedContent(target: Tree, resolved: ResolvedTarget | undefined): { text: string } | { problem: string } {
  const unresolved = "cannot be followed: Landscaper resolves only the deploy item's own Target, into TARGET_PATH";
  if (resolved && "problem" in resolved) return { problem: `${unresolved}, and ${resolved.problem}` };
  const own = child(resolved?.tree, "target");
  if (!own)
    return {
      problem: `${unresolved}, and ${resolved ? "that file holds no Target" : "that file is not available here"}`,
    };
  if (!isSameTarget(target, own)) {
    return {
      problem: `${unresolved}, and that file holds another Target (${showKey(textAt(own, "metadata", "name") ?? "unnamed")})`,
    };
  }

  const content = child(resolved?.tree, "content");
  if (!content || isEmpty(content)) return { problem: "resolves to nothing in TARGET_PATH" };
  try {
    const parsed = content.kind === "scalar" ? parseTree(content.text) : content;
    const kubeconfig = child(parsed, "kubeconfig") ?? (child(parsed, "clusters") && content);
    if (kubeconfig) return { text: asText(kubeconfig) };
    return {
      problem: "resolves to no kubeconfig: name the Secret's key in secretRef.key, or call that key kubeconfig",
    };
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    return { problem: `resolves to content that ${error.message}` };
  }
}

/**
 * Whether two Targets agree in every identifying field that both have. Using another Target's content would deploy to
 * the wrong cluster.
 */
function isSameTarget(one: Tree, other: Tree): boolean {
  const agree = (keys: string[]) => textAt(one, ...keys) === textAt(other, ...keys);
  const bothState = (keys: string[]) => child(one, ...keys) && child(other, ...keys);
  const identity = ["name", "namespace", "uid"].map((name) => ["metadata", name]).filter(bothState);
  const reference = bothState(["spec", "secretRef"]) ? ["name", "key"].map((name) => ["spec", "secretRef", name]) : [];
  return Boolean(bothState(["metadata", "name"]) || reference.length > 0) && [...identity, ...reference].every(agree);
}

function isEmpty(tree: Tree | undefined): boolean {
  if (tree?.kind === "mapping") return tree.fields.size === 0;
  return tree === undefined || (tree.kind === "scalar" && tree.text.trim() === "");
}

function asText(kubeconfig: Tree): string {
  return kubeconfig.kind === "scalar" ? kubeconfig.text : toYaml(toValue(kubeconfig));
}
