import type { KubeObject } from "../../kube/objects.ts";
import type { FieldPath, Findings } from "../findings.ts";

const TYPE = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

interface NeededCrd {
  group: string;
  version: string;
  plural: string;
}

interface GivenCrd {
  apiVersion?: unknown;
  kind?: unknown;
  metadata?: Partial<KubeObject["metadata"]>;
  spec?: { versions?: unknown };
}

/** The CRDs that the imports give at `path`, without what a cluster added to them. Faulty ones are reported. */
export function readGivenCrds(
  given: readonly object[] | undefined,
  needed: readonly NeededCrd[],
  { path, findings }: { path: FieldPath; findings: Findings },
): KubeObject[] {
  const seen = new Set<NeededCrd>();
  return (given ?? []).flatMap(({ apiVersion, kind, metadata, spec }: GivenCrd, index) => {
    const facts = needed.find((each) => nameOf(each) === metadata?.name);
    const versions = Array.isArray(spec?.versions)
      ? (spec.versions as ({ name?: string; served?: boolean } | null)[])
      : [];
    const refuse = (field: string[], message: string) => findings.error([...path, index, ...field], message);
    if (apiVersion !== TYPE.apiVersion || kind !== TYPE.kind) {
      refuse([], `must be a ${TYPE.kind} of ${TYPE.apiVersion}`);
    } else if (!facts) {
      refuse(["metadata", "name"], `must be one of ${needed.map(nameOf).join(", ")}`);
    } else if (seen.has(facts)) {
      refuse(["metadata", "name"], "is given twice");
    } else if (!versions.some((each) => each?.name === facts.version && each.served)) {
      refuse(["spec", "versions"], `must serve ${facts.version}`);
    } else {
      seen.add(facts);
      const { labels, annotations } = metadata ?? {};
      const kept = { name: nameOf(facts), ...(labels && { labels }), ...(annotations && { annotations }) };
      return [{ ...TYPE, metadata: kept, spec }];
    }
    return [];
  });
}

function nameOf({ plural, group }: NeededCrd): string {
  return `${plural}.${group}`;
}
