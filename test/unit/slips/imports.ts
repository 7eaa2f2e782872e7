// The repository of two landscapes: one base, and an overlay for each. A `wish` is what a landscape's files say now.
import { PRIORITY_CLASS } from "../../../src/components/gardener/common/names.ts";
import { loadParts } from "../../../src/landscape/load.ts";
import { remembering } from "./remembering.ts";
import { CORE, DELETION_CONFIRMED } from "./stand-ins/api-server.ts";
import { ACCESS } from "./stand-ins/network.ts";

export const WIDGETS = "example.org/v1";

const object = (apiVersion, kind, metadata, fields) => ({ apiVersion, kind, metadata, ...fields });
const namespace = (name) => object("v1", "Namespace", { name });
const project = (name, spec) =>
  object(CORE, "Project", { name, annotations: { [DELETION_CONFIRMED]: "true" } }, { spec });

/** What the contents may list. Each Project already has Gardener's own confirmation, as after a careless copy. */
const CATALOGUE = {
  notes: () => object("v1", "ConfigMap", { namespace: "garden", name: "notes" }, { data: { text: "hello" } }),
  profile: () => object(CORE, "CloudProfile", { name: "cloud" }, { spec: { type: "test" } }),
  cloudKey: (landscape) =>
    object("v1", "Secret", { namespace: "garden", name: "cloud" }, { stringData: { key: `key of ${landscape}` } }),
  project: () => project("dev", { namespace: "garden-dev" }),
  projectNamespace: () => namespace("garden-dev"),
  gardenProject: () => project("garden", { namespace: "garden" }),
  gardenNamespace: () => namespace("garden"),
  // The control plane applies this one too.
  priorityClass: () => object("scheduling.k8s.io/v1", "PriorityClass", { name: PRIORITY_CLASS }, { value: 1 }),
  crd: () =>
    object(
      "apiextensions.k8s.io/v1",
      "CustomResourceDefinition",
      { name: "widgets.example.org" },
      {
        spec: {
          group: "example.org",
          names: { kind: "Widget", plural: "widgets" },
          scope: "Namespaced",
          versions: [{ name: "v1", served: true, storage: true }],
        },
      },
    ),
};
export const ENTRIES = Object.keys(CATALOGUE);
/** A renamed entry is written with a prime: `project'`. */
export const RENAMABLE = ["notes", "profile", "project"];

function entryOf(entry, landscape) {
  const listed = CATALOGUE[entry.replace("'", "")](landscape);
  if (entry.endsWith("'")) listed.metadata.name += "-new";
  return listed;
}

const FIRST_WISH = {
  objects: ["notes", "profile", "cloudKey", "project", "crd"],
  administrators: ["alice", "bob"],
  members: 1,
  memory: "1Gi",
};

export const FIRST_WISHES = {
  production: FIRST_WISH,
  staging: { ...FIRST_WISH, objects: ["profile", "cloudKey", "project", "crd"] },
};

const BASE = {
  version: "v1.149.3",
  virtualGarden: { enabled: false, etcd: {} },
  gardenerAPIServer: {},
  gardenContents: { objects: [entryOf("profile")] },
};

function overlayOf(landscape, { objects, administrators, members, memory, rotation, restoreFrom, restore }) {
  return {
    identity: landscape,
    restoreFrom: restoreFrom && JSON.parse(restoreFrom),
    encryptionKeyRotation: rotation && { id: rotation },
    virtualGarden: {
      etcd: {
        replicas: members,
        resources: { requests: { memory } },
        backup: { remote: `store:${landscape}`, secretRef: { name: "store" } },
        restore: restore && { id: restore, snapshot: "latest.db" },
      },
    },
    gardenContents: {
      administrators: administrators.map((name) => ({ kind: "User", name })),
      // As when every entry is commented out.
      objects: objects.length > 0 ? objects.map((entry) => entryOf(entry, landscape)) : null,
    },
  };
}

/** The real reading of the files. */
const load = remembering((overlay) => {
  const overlays = overlay === "" ? [] : [{ value: JSON.parse(overlay) }];
  return loadParts({ imports: { value: BASE }, overlays, clusters: { runtime: ACCESS }, allow: {} });
});

/** A copy that one command may change, with this component as its control plane. No `landscape` means no overlay. */
export async function chainOf({ landscape, wish }, format) {
  const { foundation, groups } = await load(landscape ? JSON.stringify(overlayOf(landscape, wish)) : "");
  const part = { ...foundation.part, input: { ...foundation.part.input, format } };
  const later = groups.slice(1).map((group) => group.map((one) => ({ ...one, input: { ...one.input } })));
  return { foundation: { ...foundation, part }, groups: [[part], ...later] };
}
