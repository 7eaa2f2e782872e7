import { when } from "../../../../manifests/index.ts";
import type { Desired } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import type { NamedWave } from "../../common/waves.ts";
import type { ControlPlaneSettings } from "../../control-plane/index.ts";
import type { FormerInstallation } from "./observe.ts";

/** A null value removes the label or the annotation. */
const WITHOUT_HELM_MARKS = {
  labels: { "app.kubernetes.io/managed-by": "groundwork", chart: null, release: null, heritage: null },
  annotations: { "meta.helm.sh/release-name": null, "meta.helm.sh/release-namespace": null },
};

export type MigrationWaveName = "helm-takeover";

/** Deletes Helm's release Secrets, so that `helm uninstall` can no longer delete Gardener. */
export function adoptionWaves(
  { garden }: ControlPlaneSettings,
  { helmReleases, hasHelmNamespace }: FormerInstallation,
): NamedWave<MigrationWaveName>[] {
  if (helmReleases.length === 0 && !hasHelmNamespace) return [];
  const namespace = {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name: NAMESPACE, ...(WITHOUT_HELM_MARKS as object) },
  };
  const objects = when<Desired>(hasHelmNamespace, { cluster: garden, object: namespace, ownership: "borrowed" });
  return [{ name: "helm-takeover", title: "Take over from Helm", remove: helmReleases, objects }];
}
