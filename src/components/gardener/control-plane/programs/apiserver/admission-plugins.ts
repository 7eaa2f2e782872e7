import { configMap, mount, secret, tokenVolume, when } from "../../../../../manifests/index.ts";
import { stableYaml } from "../../../../../operation/index.ts";
import { metadataOf } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { folderOf, mountedSettings, type Feature } from "../mounts.ts";
import { WEBHOOK_PLUGINS } from "./settings/admission.ts";

const API_VERSION = "apiserver.config.k8s.io/v1";
export const KUBECONFIGS = "/var/run/secrets/admission-kubeconfig";
export const TOKENS = "/var/run/secrets/admission-tokens";

/** The API server's admission plugins, and its credentials for the webhooks that it calls. */
export function admissionFeature({ imports, webhookKubeconfigs }: ControlPlaneSettings): Feature {
  const { admission = {} } = imports.gardenerAPIServer.componentConfiguration;
  const withKubeconfig = WEBHOOK_PLUGINS.filter(({ type }) => webhookKubeconfigs[type] !== undefined);
  const plugins = [
    ...withKubeconfig.map(({ type, plugin }) => ({
      name: plugin,
      configuration: {
        apiVersion: API_VERSION,
        kind: "WebhookAdmissionConfiguration",
        kubeConfigFile: `${KUBECONFIGS}/${type}-webhook`,
      },
    })),
    ...(admission.plugins ?? []).map(({ name, configuration }) => ({ name, configuration })),
  ];
  const tokens = WEBHOOK_PLUGINS.flatMap(({ type }) => {
    const { enabled, ...token } = admission[`${type}Webhook`]?.tokenProjection ?? {};
    return when(enabled, { path: `${type}-webhook-token`, ...token });
  });

  const folder = folderOf("apiserver", "admission");
  const configuration = configMap(metadataOf("apiserver", "gardener-apiserver-admission-config"), {
    "configuration.yaml": stableYaml({ apiVersion: API_VERSION, kind: "AdmissionConfiguration", plugins }),
  });
  const kubeconfigs = secret(
    metadataOf("apiserver", "gardener-apiserver-admission-kubeconfig"),
    Object.fromEntries(withKubeconfig.map(({ type }) => [`${type}-webhook`, webhookKubeconfigs[type]])),
  );
  return {
    flags: {
      "admission-control-config-file": plugins.length > 0 ? `${folder}/configuration.yaml` : undefined,
      "enable-admission-plugins": admission.enableAdmissionPlugins?.join(","),
      "disable-admission-plugins": admission.disableAdmissionPlugins?.join(","),
    },
    mounts: [
      ...when(plugins.length > 0, mount(configuration, folder)),
      ...when(withKubeconfig.length > 0, mountedSettings(kubeconfigs, KUBECONFIGS)),
      ...when(tokens.length > 0, { volume: tokenVolume("gardener-apiserver-admission-tokens", tokens), path: TOKENS }),
    ],
  };
}
