import type { V1Container, V1EnvVar, V1PodSpec, V1Volume, V1VolumeMount } from "@kubernetes/client-node";
import { CLOUD_CONFIG_MAP, TRUST_BUNDLE_KEY, TRUST_BUNDLE_MAP } from "../names.ts";
import type { Injector, Mounts, Platform, Program, VolumeName } from "./platform.ts";

const apiServerUrlFile = "apiserver-url.env";
const credentialsDirectory = "/etc/azure/credentials";

export interface PodRecipe {
  platform: Platform;
  program: Program;
  container: Pick<V1Container, "name" | "image" | "livenessProbe">;
  binary: string;
  port: number;
  requests: Platform["requests"];
  proxyVariables: readonly V1EnvVar[];
  injectorImage: string | undefined;
}

/** The containers and volumes of the controller or the node manager. */
export function podContents(recipe: PodRecipe): Pick<V1PodSpec, "initContainers" | "containers" | "volumes"> {
  const { platform, program } = recipe;
  const { injector } = program;
  const used = new Set(Object.keys({ ...program.mounts, ...(injector && injectorMounts(injector)) }));
  if (platform.credentials?.optionalVolume) used.add("credentials");
  return {
    ...(injector && { initContainers: [injectorContainer(injector, recipe.injectorImage)] }),
    containers: [mainContainer(recipe)],
    volumes: [
      {
        name: "trusted-ca",
        configMap: { name: TRUST_BUNDLE_MAP, items: items({ [TRUST_BUNDLE_KEY]: "tls-ca-bundle.pem" }) },
      },
      ...Object.entries(volumeSources(platform)).flatMap(([name, source]) =>
        used.has(name) ? { name, ...source } : [],
      ),
    ],
  };
}

function mainContainer({ program, container, binary, port, requests, proxyVariables }: PodRecipe): V1Container {
  // The Service network may not work before the nodes are initialised, so the host says where the API server is.
  const urlFile = `/etc/kubernetes/${apiServerUrlFile}`;
  const own = Object.entries(program.env ?? {}).map(([name, value]) =>
    typeof value === "string" ? { name, ...(value && { value }) } : { name, valueFrom: value },
  );
  return {
    ...container,
    imagePullPolicy: "IfNotPresent",
    command: script(["set -o allexport", ...ifExists(urlFile, `source ${urlFile}`)], [binary, ...program.flags]),
    env: [...own, ...proxyVariables],
    ports: [{ name: "https", containerPort: port, protocol: "TCP" }],
    resources: { requests },
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: volumeMounts({ ...program.mounts, "trusted-ca": "/etc/pki/ca-trust/extracted/pem" }),
  };
}

function injectorContainer(injector: Injector, image: string | undefined): V1Container {
  const { input, output, flags = [] } = injector;
  const binary = "/azure-config-credentials-injector";
  const args = [
    `--cloud-config-file-path=${input}/cloud.conf`,
    `--output-file-path=${output}/cloud.conf`,
    ...flags,
    `--creds-path=${credentialsDirectory}`,
  ];
  const urlFile = `${input}/${apiServerUrlFile}`;
  return {
    name: "azure-inject-credentials",
    image,
    ...(injector.copiesApiServerUrl
      ? { command: script(ifExists(urlFile, `cp ${urlFile} ${output}/`), [binary, ...args]) }
      : { command: [binary], args }),
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: volumeMounts(injectorMounts(injector), "merged-cloud-config"),
  };
}

function injectorMounts({ source, input, output }: Injector): Mounts {
  return { [source]: input, "merged-cloud-config": output, credentials: credentialsDirectory };
}

/** Nothing is quoted here: each word is a constant, or a value that was checked to hold no shell syntax. */
function script(before: readonly string[], command: readonly string[]): string[] {
  return ["/bin/bash", "-c", [...before, `exec ${command.join(" \\\n  ")}`, ""].join("\n")];
}

function ifExists(file: string, command: string): string[] {
  return [`if [[ -f ${file} ]]; then`, `  ${command}`, "fi"];
}

function volumeMounts(mounts: Record<string, string>, writable?: VolumeName): V1VolumeMount[] {
  return Object.entries(mounts).map(([name, mountPath]) => ({
    name,
    mountPath,
    ...(name !== writable && { readOnly: true }),
  }));
}

function volumeSources({ configFiles, credentials }: Platform): Record<VolumeName, Omit<V1Volume, "name">> {
  return {
    "host-etc-kube": { hostPath: { path: "/etc/kubernetes", type: "Directory" } },
    "cloud-conf": { configMap: { name: CLOUD_CONFIG_MAP, ...(configFiles && { items: items(configFiles) }) } },
    "merged-cloud-config": { emptyDir: {} },
    "bound-sa-token": { projected: { sources: [{ serviceAccountToken: { path: "token", audience: "openshift" } }] } },
    credentials: {
      secret: {
        secretName: credentials?.name,
        ...(credentials?.onlyThoseKeys && { items: credentials.keys?.map((key) => ({ key, path: key })) }),
        ...(credentials?.optionalVolume && { optional: true }),
      },
    },
  };
}

function items(files: Record<string, string>): { key: string; path: string }[] {
  return Object.entries(files).map(([key, path]) => ({ key, path }));
}
