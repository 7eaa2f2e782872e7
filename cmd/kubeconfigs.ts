import { Option } from "commander";
import { documentFinding, folderOf, readText } from "../src/imports/document/file.ts";
import { Findings } from "../src/imports/findings.ts";
import { parseKubeconfig, type ClusterAccess } from "../src/imports/kubeconfig/index.ts";
import { localAccess } from "../src/imports/kubeconfig/local-access.ts";

const OTHERS = ["garden", "hosted", "seed"] as const;

export type KubeconfigFlags = Partial<
  Record<"kubeconfig" | "context" | `${(typeof OTHERS)[number]}${"Kubeconfig" | "Context"}`, string>
>;

function runtimeKubeconfigFlags(): Option[] {
  return [
    new Option("--kubeconfig <file>", "the kubeconfig of the runtime cluster, instead of the import runtimeCluster"),
    new Option("--context <name>", "the context to use from --kubeconfig (default: its current context)"),
  ];
}

export function kubeconfigFlags(): Option[] {
  const others = OTHERS.flatMap((name) => [
    new Option(
      `--${name}-kubeconfig <file>`,
      `the kubeconfig of the ${name} cluster; --${name}-context selects its context`,
    ),
    new Option(`--${name}-context <name>`).hideHelp(),
  ]);
  return [...runtimeKubeconfigFlags(), ...others];
}

function given(flags: KubeconfigFlags): { name: string; prefix: string; file?: string; context?: string }[] {
  return [
    { name: "runtime", prefix: "--", file: flags.kubeconfig, context: flags.context },
    ...OTHERS.map((name) => ({
      name,
      prefix: `--${name}-`,
      file: flags[`${name}Kubeconfig`],
      context: flags[`${name}Context`],
    })),
  ];
}

export function kubeconfigFiles(flags: KubeconfigFlags): string[] {
  return given(flags).flatMap(({ file }) => file ?? []);
}

/** The clusters that the flags name: `runtime`, `garden`, `hosted` and `seed`. Throws an `InputError`. */
export async function givenClusters(flags: KubeconfigFlags): Promise<Record<string, ClusterAccess>> {
  const findings = new Findings();
  const clusters: Record<string, ClusterAccess> = {};
  for (const { name, prefix, file, context } of given(flags)) {
    const path = [`${prefix}kubeconfig`];
    if (file === undefined) {
      if (context !== undefined) findings.error([`${prefix}context`], `needs ${prefix}kubeconfig`);
      continue;
    }
    const text = await readText(file).catch((error: unknown) =>
      findings.error(path, documentFinding(error, file, undefined).message),
    );
    const access = text === undefined ? undefined : parseKubeconfig(text, path, findings, context);
    if (access) clusters[name] = localAccess(access, folderOf(file), path, findings);
  }
  findings.throwIfErrors();
  return clusters;
}
