import type { KubeObject, ObjectRef } from "../kube/objects.ts";

const TYPE = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

/** The schema of an object whose fields are stored without validation or pruning. */
export const ANY_OBJECT = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

export const TEXT = { type: "string" };

export function listOf(items: object): object {
  return { type: "array", items };
}

export function objectOf(properties: Record<string, object>, ...required: string[]): object {
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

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

/**
 * The CRDs from the imports, with our own definition for each one that the imports lack. An existing CRD is not
 * changed.
 */
export function desiredCrds(
  cluster: string,
  needed: readonly CrdFacts[],
  given: readonly KubeObject[] = [],
): { cluster: string; object: KubeObject; ownership: "created" }[] {
  return needed.map((facts) => ({
    cluster,
    object: given.find(({ metadata }) => metadata.name === crdRef(facts).name) ?? crdObject(facts),
    ownership: "created",
  }));
}
