import { expect } from "chai";
import { gardenContents } from "../../../src/components/garden-contents/index.ts";
import type { EmptySource } from "../../../src/imports/format.ts";
import { loadInput } from "../../../src/imports/load.ts";

const NOTE = "{ apiVersion: v1, kind: ConfigMap, metadata: { namespace: garden, name: note } }";
const listOf = (items: string): string => `{ apiVersion: v1, kind: List, items: [${items}] }`;
const variables = {
  NONE: "[]",
  ONE: NOTE,
  EMPTY_LIST: listOf(""),
  NESTED_EMPTY_LIST: listOf(listOf("")),
  FULL_LIST: listOf(NOTE),
  MIXED: "[{ fromEnv: NONE }, { fromEnv: ONE }]",
};

/** What `configure` is told, for these `objects`. */
async function emptySourcesOf(objects: unknown): Promise<string[]> {
  const { settings } = await loadInput([{ ...gardenContents, configure: ({ emptySources }) => emptySources }], {
    imports: { value: { gardenContents: { objects } } },
    allow: { unknownFields: false, unsupportedVersion: false },
    offline: true,
    variables,
  });
  return (settings as EmptySource[]).map(({ path, name }) => `${path.join(".")} ${name}`);
}

describe("a source that gives a list no entry", () => {
  const cases: [string, unknown, string[]][] = [
    ["[] among the items", [{ fromEnv: "ONE" }, { fromEnv: "NONE" }], ["NONE"]],
    ["[] in place of the list", { fromEnv: "NONE" }, ["NONE"]],
    ["an empty List among the items", [{ fromEnv: "EMPTY_LIST" }, { fromEnv: "ONE" }], ["EMPTY_LIST"]],
    ["an empty List in place of the list", { fromEnv: "EMPTY_LIST" }, ["EMPTY_LIST"]],
    ["a List of an empty List", [{ fromEnv: "NESTED_EMPTY_LIST" }], ["NESTED_EMPTY_LIST"]],
    ["[] within another source", [{ fromEnv: "MIXED" }], ["NONE"]],
    ["no source that gives an object", [{ fromEnv: "FULL_LIST" }], []],
  ];
  for (const [title, objects, names] of cases) {
    it(`is named to the component: ${title}`, async () =>
      expect(await emptySourcesOf(objects)).to.deep.equal(
        names.map((name) => `gardenContents.objects fromEnv: ${name}`),
      ));
  }
});
