import type { Imports } from "../../../schemas/admission/types.ts";
import { checkArchive } from "../../charts/index.ts";
import { INCOMPLETE_REFERENCE, isExtension, referenceOf } from "../../gardener-api/index.ts";
import type { Extension, GardenForPods, Helm, NamedReference, OciRepository } from "../../gardener-api/index.ts";
import { objectsInLists, overrideRegistry, parseImage, valueAt } from "../../imports/index.ts";
import type { FieldPath, Findings, Image, Input } from "../../imports/index.ts";
import { messageOf, refKey, refOf, type KubeObject } from "../../kube/index.ts";

/** What this part needs to know of the control plane. */
export interface Landscape {
  /** Undefined if the runtime cluster is also the garden. */
  virtualGarden: GardenForPods | undefined;
}

export interface Chart {
  /** As the Extension gives it. */
  reference: string;
  /** Where it is pulled from, after `registryOverrides`. */
  source: Image;
  given: OciRepository;
  /** Its archive, if `chartFiles` has it. */
  file: Buffer | undefined;
  path: FieldPath;
}

/** The admission component of one Extension. */
export interface Admission {
  name: string;
  charts: { runtime?: Chart; garden?: Chart };
  values: object;
  resources: NamedReference[];
  path: FieldPath;
}

export interface Settings extends Landscape, Pick<Imports, "registryOverrides" | "imagePullSecrets"> {
  enabled: boolean | undefined;
  /** Empty if `enabled` is false. */
  extensions: Admission[];
  /** Every object of the contents, by `refKey`. */
  contents: ReadonlyMap<string, KubeObject>;
  /** The entries of `chartFiles` that no Extension names. */
  unusedFiles: string[];
}

export const FIELD = ["gardenContents", "admission"];
/** The namespace `extension-<name>` must be a DNS label, and Helm allows a release's name no more. */
const MAX_NAME_LENGTH = 53;

function readChart({ imports, findings }: Input<Imports>, helm: Helm | undefined, at: FieldPath): Chart | undefined {
  if (!helm) return undefined;
  const path = [...at, "helm", "ociRepository"];
  const given = helm.ociRepository ?? {};
  const reference = referenceOf(given);
  if (reference === undefined) return void findings.error(path, INCOMPLETE_REFERENCE);
  const source = parseImage(overrideRegistry(reference.replace(/^oci:\/\//, ""), imports.registryOverrides));
  if (!source?.repository.includes("/") || !(source.tag ?? source.digest) || !/^sha256:|^$/.test(source.digest ?? ""))
    return void findings.error(path, "must name a registry, a repository, and a tag or a SHA-256 digest");
  const file = imports.gardenContents.admission.chartFiles[reference];
  const archive = file === undefined ? undefined : Buffer.from(file, "base64");
  try {
    if (archive) checkArchive(archive);
  } catch (error) {
    findings.error([...FIELD, "chartFiles", reference], `${messageOf(error)}. Give it as { fromFile: chart.tgz }`);
  }
  return { reference, source, given, file: archive, path };
}

function readAdmission(input: Input<Imports>, { metadata, spec }: Extension, at: FieldPath): Admission[] {
  const { admission, resources = [] } = spec?.deployment ?? {};
  const path = [...at, "spec", "deployment", "admission"];
  const charts = {
    runtime: readChart(input, admission?.runtimeCluster?.helm, [...path, "runtimeCluster"]),
    garden: readChart(input, admission?.virtualCluster?.helm, [...path, "virtualCluster"]),
  };
  if (!charts.runtime && !charts.garden) return [];
  const { values = {} } = admission ?? {};
  if (valueAt(values, ["kubeconfig"])) {
    input.findings.error(
      [...path, "values", "kubeconfig"],
      "must not be set. Groundwork gives the pods their access to the garden, and with this value they cannot start",
    );
  }
  if (metadata.name.length > MAX_NAME_LENGTH)
    input.findings.error([...at, "metadata", "name"], `must have at most ${MAX_NAME_LENGTH} characters`);
  return [{ name: metadata.name, charts, values, resources, path }];
}

export function configure(input: Input<Imports>): Settings {
  const { gardenContents, registryOverrides, imagePullSecrets } = input.imports;
  const { enabled, chartFiles } = gardenContents.admission;
  // The contents report an entry that is not a whole object.
  const listed = objectsInLists(gardenContents.objects, ["gardenContents", "objects"]).flatMap(({ object, path }) =>
    valueAt(object, ["metadata", "name"]) === undefined ? [] : { object: object as KubeObject, path },
  );
  const extensions = listed.flatMap(({ object, path }) =>
    enabled !== false && isExtension(object) ? readAdmission(input, object, path) : [],
  );
  const used = extensions.flatMap(({ charts }) => [charts.runtime?.reference, charts.garden?.reference]);
  return {
    ...(input.provided as Landscape),
    enabled,
    extensions,
    contents: new Map(listed.map(({ object }) => [refKey(refOf(object)), object])),
    unusedFiles: enabled === false ? [] : Object.keys(chartFiles).filter((reference) => !used.includes(reference)),
    registryOverrides,
    imagePullSecrets,
  };
}

export function warnAboutUnusedFiles({ unusedFiles }: Settings, findings: Findings): void {
  for (const reference of unusedFiles)
    findings.warn([...FIELD, "chartFiles", reference], "is not used, because no Extension names this chart");
}
