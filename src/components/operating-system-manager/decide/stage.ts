import type { KubeObject } from "../../../kube/index.ts";
import { checksumOf, desiredCrds, namespaceObject } from "../../../manifests/index.ts";
import { inHosted, inRuntime, type ClusterRef, type Stage } from "../../../operation/index.ts";
import { CRDS } from "../crds.ts";
import { exportsOf } from "../exports.ts";
import { CLOUD_CREDENTIALS, type LeafId } from "../names.ts";
import {
  deploymentReconciler,
  deploymentReconcilerWithoutInitWrapper,
  serviceAccountReconciler,
} from "../objects/controller.ts";
import { hookConfigurations } from "../objects/hooks.ts";
import { CLOUD_INIT_NAMESPACE, hostedPermissions } from "../objects/rbac.ts";
import { serviceReconciler, webhookDeploymentReconciler } from "../objects/webhook.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/model.ts";
import type { State } from "../state.ts";
import type { Leaf } from "./certificates.ts";

interface StageInput {
  title: string;
  leaves: Record<LeafId, Leaf>;
  /** The CA bundle of the webhook configurations. */
  trusted: string;
  state: State;
}

/** All objects, in waves. The webhooks fail closed, so their configurations come last. */
export function stage(
  settings: Settings,
  { ca, caBundle, credentials }: Observed,
  { title, leaves, trusted, state }: StageInput,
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
        name: "crds",
        title: "CRDs",
        objects: [
          ...desiredCrds("second", CRDS, settings.crds),
          inHosted(namespaceObject(CLOUD_INIT_NAMESPACE), { ownership: "created" }),
        ],
      },
      {
        name: "prerequisites",
        title: "Permissions, credentials and Service",
        objects: [
          ...hostedPermissions().map((each) => inHosted(each)),
          ...prerequisites.map((each) => inRuntime(each)),
        ],
      },
      { name: "workloads", title: "Controller and webhook", objects: [inRuntime(controller), inRuntime(webhook)] },
      {
        name: "webhook-configurations",
        title: "Hooks",
        objects: hookConfigurations({ url: settings.webhookURL, caBundle: trusted }).map((each) => inHosted(each)),
      },
    ],
    // If the imports now refer to a Secret that Groundwork created, it belongs to the user and must not be pruned.
    release: [
      ...(ca.secret ? [{ cluster: "runtime" as const, ref: ca.secret.ref, field: ca.path }] : []),
      ...inputs.flatMap(({ object, ref }): ClusterRef[] => (object ? [] : [{ cluster: "runtime", ref }])),
    ],
    exports: () => exportsOf(settings, leaves, trusted),
  };
}
