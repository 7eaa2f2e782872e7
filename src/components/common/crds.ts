import type { FieldPath, Findings } from "../../imports/findings.ts";
import type { KubeObject, ObjectRef } from "../../kube/objects.ts";
import type { ClusterName, Desired } from "../../operation/plan.ts";

const TYPE = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

/** An object whose content is stored as it comes. */
export const ANY_OBJECT = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

export interface CrdFacts {
  group: string;
  version: string;
  kind: string;
  plural: string;
  scope: "Namespaced" | "Cluster";
  shortNames?: readonly string[];
  /** The OpenAPI schema of `spec`. Default: any object. */
  spec?: object;
  /** Whether it has a status subresource. */
  status?: boolean;
}

export function crdRef({ plural, group }: Pick<CrdFacts, "plural" | "group">): ObjectRef {
  return { ...TYPE, name: `${plural}.${group}` };
}

export function crdObject(facts: CrdFacts): KubeObject & { spec: object } {
  const { group, version, kind, plural, scope, shortNames, spec = ANY_OBJECT, status } = facts;
  const openAPIV3Schema = { type: "object", properties: { spec, ...(status && { status: ANY_OBJECT }) } };
  const subresources = status && { subresources: { status: {} } };
  return {
    ...TYPE,
    metadata: { name: crdRef(facts).name },
    spec: {
      group,
      scope,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), ...(shortNames && { shortNames }) },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema }, ...subresources }],
    },
  };
}

/** Each CRD as the imports give it, or else as we write it. One that exists is left alone. */
export function desiredCrds(
  cluster: ClusterName,
  needed: readonly CrdFacts[],
  given: readonly KubeObject[] = [],
): Desired[] {
  return needed.map((facts) => ({
    cluster,
    object: given.find(({ metadata }) => metadata.name === crdRef(facts).name) ?? crdObject(facts),
    ownership: "created",
  }));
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
  needed: readonly CrdFacts[],
  { path, findings }: { path: FieldPath; findings: Findings },
): KubeObject[] {
  const seen = new Set<CrdFacts>();
  return (given ?? []).flatMap(({ apiVersion, kind, metadata, spec }: GivenCrd, index) => {
    const facts = needed.find((each) => crdRef(each).name === metadata?.name);
    const versions = Array.isArray(spec?.versions)
      ? (spec.versions as ({ name?: string; served?: boolean } | null)[])
      : [];
    const refuse = (field: string[], message: string) => findings.error([...path, index, ...field], message);
    if (apiVersion !== TYPE.apiVersion || kind !== TYPE.kind) {
      refuse([], `must be a ${TYPE.kind} of ${TYPE.apiVersion}`);
    } else if (!facts) {
      refuse(["metadata", "name"], `must be one of ${needed.map((each) => crdRef(each).name).join(", ")}`);
    } else if (seen.has(facts)) {
      refuse(["metadata", "name"], "is given twice");
    } else if (!versions.some((each) => each?.name === facts.version && each.served)) {
      refuse(["spec", "versions"], `must serve ${facts.version}`);
    } else {
      seen.add(facts);
      const { labels, annotations } = metadata ?? {};
      const kept = { name: crdRef(facts).name, ...(labels && { labels }), ...(annotations && { annotations }) };
      return [{ ...TYPE, metadata: kept, spec }];
    }
    return [];
  });
}
