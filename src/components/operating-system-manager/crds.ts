import { ANY_OBJECT, listOf, objectOf, TEXT, type CrdFacts } from "../../manifests/index.ts";
import { GROUP } from "./names.ts";

// Groundwork never updates an existing CRD. So these schemas preserve unknown fields, and do not list the operating
// systems or clouds. They do have the defaults, which the controller relies on.
const record = (required: Record<string, object>, optional: Record<string, object> = {}) => ({
  ...ANY_OBJECT,
  ...objectOf({ ...required, ...optional }),
  required: Object.keys(required),
});

const files = listOf(record({ path: TEXT, content: ANY_OBJECT }, { permissions: { type: "integer", default: 644 } }));
const named = record({ name: TEXT });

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
      { osName: TEXT, osVersion: TEXT, bootstrapConfig: phase, provisioningConfig: phase, ...own },
      { provisioningUtility: { ...TEXT, default: "cloud-init" } },
    ),
  };
}

export const CRDS: readonly CrdFacts[] = [
  resource(
    "OperatingSystemProfile",
    "osp",
    { version: TEXT, supportedCloudProviders: listOf(named) },
    { supportedContainerRuntimes: listOf(record({ name: TEXT, files })) },
  ),
  resource("OperatingSystemConfig", "osc", { cloudProvider: named }),
];
