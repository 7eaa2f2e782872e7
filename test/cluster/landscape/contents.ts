// What the tests of a garden's contents share.
import { expect } from "chai";
import { confirmed } from "../../bed/gardenlet/index.ts";
import { writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";

export const namespace = (name, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, ...metadata },
});

/** A Project whose deletion is confirmed. */
export const projectOf = (name, namespace = `garden-${name}`) =>
  merged(confirmed, { metadata: { name }, spec: { namespace } });

export const configMap = (name, data = { a: "1" }) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "default", name },
  data,
});

export const crdOf = (kind, group, { scope = "Namespaced", versions = ["v1"], spec = {} } = {}) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${kind.toLowerCase()}s.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved" } },
  spec: {
    group,
    scope,
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: versions.map((name, index) => ({
      name,
      served: true,
      storage: index === 0,
      schema: { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", properties: spec } } } },
    })),
  },
});

/** Checks that the run exits 1 with no write and says all of `words`. Gives the flag that confirms it, if it names one. */
export async function expectRefusal(attempt, ...words) {
  let result;
  expect(await writesDuring(async () => (result = await attempt()))).to.deep.equal([]);
  expect(result.code, result.stderr).to.equal(1);
  for (const text of words) expect(result.stderr).to.include(text);
  return /--confirm (loss-\w+)/.exec(result.stderr)?.[0].replace(" ", "=");
}
