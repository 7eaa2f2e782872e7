// The repository of two landscapes: one base, and an overlay for each. A `wish` is what a landscape's files say now.
import { PRIORITY_CLASS } from "../../../src/components/gardener/common/names.ts";
import { loadParts } from "../../../src/landscape/load.ts";
import { PEOPLE } from "./keys.ts";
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

function overlayOf(landscape, wish) {
  const { objects, administrators, members, memory, rotation, restoreFrom, restore, recipient, sealed, continuous } =
    wish;
  return {
    identity: landscape,
    sealing: recipient && { recipients: [PEOPLE[recipient].recipient] },
    restoreFrom: restoreFrom && JSON.parse(restoreFrom),
    encryptionKeyRotation: rotation && { id: rotation },
    virtualGarden: {
      etcd: {
        replicas: members,
        resources: { requests: { memory } },
        backup: { remote: `store:${landscape}`, secretRef: { name: "store" }, sealed, continuous },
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

const contentOf = (name, text) => text && { name, read: async () => Buffer.from(text) };

/** The real reading of the files. */
const load = remembering((text) => {
  const { overlay, restoreFrom, identity } = JSON.parse(text);
  return loadParts({
    imports: { value: BASE },
    overlays: overlay && [{ value: overlay }],
    restoreFrom: contentOf("--restore-from", restoreFrom),
    ageIdentity: contentOf("--age-identity", PEOPLE[identity]?.identity),
    clusters: { runtime: ACCESS },
    allow: {},
  });
});

/** No `landscape` means no overlay. `restoreFrom` is a text, and `identity` names a person. */
export function partsFor({ landscape, wish, restoreFrom, identity }) {
  return load(JSON.stringify({ overlay: landscape && overlayOf(landscape, wish), restoreFrom, identity }));
}
