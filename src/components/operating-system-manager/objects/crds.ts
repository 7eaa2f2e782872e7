import { ANY_OBJECT, type CrdFacts } from "../../../manifests/crds.ts";
import { GROUP } from "../names.ts";

// A CRD is never updated once it exists, so these keep unknown fields and list no operating systems or clouds.
// They do hold the defaults, which the controller relies on.
const text = { type: "string" };
const listOf = (items: object) => ({ type: "array", items });
const record = (required: Record<string, object>, optional: Record<string, object> = {}) => ({
  ...ANY_OBJECT,
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

const files = listOf(record({ path: text, content: ANY_OBJECT }, { permissions: { type: "integer", default: 644 } }));
const named = record({ name: text });

function resource(kind: string, shortName: string, own: Record<string, object>, inPhase = {}): CrdFacts {
  const phase = record({}, { files, units: listOf(named), ...inPhase });
  return {
    group: GROUP,
    version: "v1alpha1",
    kind,
    plural: `${kind.toLowerCase()}s`,
    scope: "Namespaced",
    shortNames: [shortName],
    spec: record(
      { osName: text, osVersion: text, bootstrapConfig: phase, provisioningConfig: phase, ...own },
      { provisioningUtility: { ...text, default: "cloud-init" } },
    ),
  };
}

export const CRDS: readonly CrdFacts[] = [
  resource(
    "OperatingSystemProfile",
    "osp",
    { version: text, supportedCloudProviders: listOf(named) },
    { supportedContainerRuntimes: listOf(record({ name: text, files })) },
  ),
  resource("OperatingSystemConfig", "osc", { cloudProvider: named }),
];
