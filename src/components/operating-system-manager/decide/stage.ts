import type { KubeObject } from "../../../kube/index.ts";
import { checksumOf, desiredCrds, namespaceObject } from "../../../manifests/index.ts";
import { inHosted, inRuntime, type ClusterRef, type Stage } from "../../../operation/index.ts";
import { exportsOf } from "../exports.ts";
import type { Leaf } from "./certificates.ts";
import {
  deploymentReconciler,
  deploymentReconcilerWithoutInitWrapper,
  serviceAccountReconciler,
} from "../objects/controller.ts";
import { CRDS } from "../objects/crds.ts";
import { hookConfigurations } from "../objects/hooks.ts";
import { CLOUD_CREDENTIALS, type LeafId } from "../names.ts";
import type { Observed } from "../observe/index.ts";
import { CLOUD_INIT_NAMESPACE, hostedPermissions } from "../objects/rbac.ts";
import type { Settings } from "../settings/model.ts";
import type { State } from "../state.ts";
import { serviceReconciler, webhookDeploymentReconciler } from "../objects/webhook.ts";

interface Material {
  title: string;
  leaves: Record<LeafId, Leaf>;
  /** The hooks' CA bundle. */
  trusted: string;
  state: State;
}

/** Every object in its wave. The hooks fail closed, so they come last. */
export function stage(
  settings: Settings,
  { ca, caBundle, credentials }: Observed,
  { title, leaves, trusted, state }: Material,
): Stage<State> {
  const { webhookServing, controllerClient, webhookClient } = leaves;
  const inputs = credentials ? [caBundle, credentials] : [caBundle];
  const controller = (settings.waitForApiServer ? deploymentReconciler : deploymentReconcilerWithoutInitWrapper)(
    settings,
    {
      credentialsSecret: credentials?.ref.name ?? CLOUD_CREDENTIALS,
      checksum: checksumOf(controllerClient.secret, credentials),
    },
  );
  const webhook = webhookDeploymentReconciler(settings, {
    checksum: checksumOf(webhookClient.secret, webhookServing.secret, caBundle),
  });
  const prerequisites: KubeObject[] = [
    ...Object.values(leaves).map(({ secret }) => secret),
    ...inputs.flatMap(({ object }) => object ?? []),
    serviceAccountReconciler(settings),
    serviceReconciler(settings),
  ];

  return {
    title,
    state,
    waves: [
      {
        title: "CRDs",
        objects: [
          ...desiredCrds("second", CRDS, settings.crds),
          inHosted(namespaceObject(CLOUD_INIT_NAMESPACE), { ownership: "created" }),
        ],
      },
      {
        title: "Permissions, credentials and Service",
        objects: [
          ...hostedPermissions().map((each) => inHosted(each)),
          ...prerequisites.map((each) => inRuntime(each)),
        ],
      },
      { title: "Controller and webhook", objects: [inRuntime(controller), inRuntime(webhook)] },
      {
        title: "Hooks",
        objects: hookConfigurations({ url: settings.webhookURL, caBundle: trusted }).map((each) => inHosted(each)),
      },
    ],
    // A Secret of ours that the imports now refer to has become the user's, and must not be pruned.
    release: [
      ...(ca.secret ? [{ cluster: "runtime" as const, ref: ca.secret.ref, field: ca.path }] : []),
      ...inputs.flatMap(({ object, ref }): ClusterRef[] => (object ? [] : [{ cluster: "runtime", ref }])),
    ],
    exports: () => exportsOf(settings, leaves, trusted),
  };
}
