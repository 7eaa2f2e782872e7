import type { V1EnvVar, V1Volume } from "@kubernetes/client-node";
import { configMapVolume, secretVolume, tokenVolume, type Container, type Pod } from "../../../manifests/index.ts";
import { CLOUD_CONFIG_MAP, TRUST_BUNDLE_KEY, TRUST_BUNDLE_MAP } from "../names.ts";
import type { Injector, Platform, Program, VolumeName } from "./platform.ts";

const apiServerUrlFile = "apiserver-url.env";
const credentialsDirectory = "/etc/azure/credentials";

export const injectorImage = "cluster-cloud-controller-manager-operator";

export interface PodValues {
  platform: Platform;
  images: Record<string, string>;
  proxyVariables: readonly V1EnvVar[];
}

/** The fields in which the containers of the controller and of the node manager differ. */
export interface MainContainer extends Pick<Container, "name" | "image" | "livenessProbe" | "resources"> {
  binary: string;
  port: number;
}

/** The pod of the controller or of the node manager. Its ServiceAccount has the same name as its container. */
export function hostPod(values: PodValues, program: Program, { binary, port, ...container }: MainContainer): Pod {
  const { platform, images, proxyVariables } = values;
  const { injector, flags, env = {} } = program;
  const volumes = volumesOf(platform);
  const init = injector && injectorContainer(injector, images[injectorImage], volumes);
  const isUsed = (volume: V1Volume) =>
    volume.name in program.mounts || init?.mounts?.some((each) => each.volume === volume) || volume.secret?.optional;
  // The Service network may not work before the nodes are initialised, so the API server's URL comes from a file on the
  // host.
  const urlFile = `/etc/kubernetes/${apiServerUrlFile}`;
  const own = Object.entries(env).map(([name, value]) =>
    typeof value === "string" ? { name, ...(value && { value }) } : { name, valueFrom: value },
  );
  const main: Container = {
    ...container,
    imagePullPolicy: "IfNotPresent",
    command: script(["set -o allexport", ...ifExists(urlFile, `source ${urlFile}`)], [binary, ...flags]),
    env: [...own, ...proxyVariables],
    ports: [{ name: "https", containerPort: port, protocol: "TCP" }],
    terminationMessagePolicy: "FallbackToLogsOnError",
    mounts: [
      ...Object.entries(program.mounts).map(([name, path]) => ({ volume: volumes[name as VolumeName], path })),
      { volume: trustBundle, path: "/etc/pki/ca-trust/extracted/pem" },
    ],
  };
  return {
    restricted: false,
    hostNetwork: true,
    serviceAccountName: container.name,
    initContainers: init && [init],
    containers: [main],
    volumes: [trustBundle, ...Object.values(volumes).filter(isUsed)],
  };
}

function injectorContainer(injector: Injector, image: string | undefined, volumes: Volumes): Container {
  const { source, input, output, flags = [] } = injector;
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
    mounts: [
      { volume: volumes[source], path: input },
      { volume: volumes["merged-cloud-config"], path: output, writable: true },
      { volume: volumes.credentials, path: credentialsDirectory },
    ],
  };
}

/** Nothing is quoted here: each word is a constant, or a value that was checked to hold no shell syntax. */
function script(before: readonly string[], command: readonly string[]): string[] {
  return ["/bin/bash", "-c", [...before, `exec ${command.join(" \\\n  ")}`, ""].join("\n")];
}

function ifExists(file: string, command: string): string[] {
  return [`if [[ -f ${file} ]]; then`, `  ${command}`, "fi"];
}

type Volumes = Record<VolumeName, V1Volume>;

const trustBundle = configMapVolume(TRUST_BUNDLE_MAP, {
  volume: "trusted-ca",
  files: { [TRUST_BUNDLE_KEY]: "tls-ca-bundle.pem" },
});

function volumesOf({ configFiles, credentials }: Platform): Volumes {
  const { name = "", keys = [], onlyThoseKeys, optionalVolume } = credentials ?? {};
  const files = onlyThoseKeys ? Object.fromEntries(keys.map((key) => [key, key])) : undefined;
  return {
    "host-etc-kube": { name: "host-etc-kube", hostPath: { path: "/etc/kubernetes", type: "Directory" } },
    "cloud-conf": configMapVolume(CLOUD_CONFIG_MAP, { files: configFiles }),
    "merged-cloud-config": { name: "merged-cloud-config", emptyDir: {} },
    "bound-sa-token": tokenVolume("bound-sa-token", [{ path: "token", audience: "openshift" }]),
    credentials: secretVolume(name, { volume: "credentials", files, ...(optionalVolume && { optional: true }) }),
  };
}
