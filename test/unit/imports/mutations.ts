import fc from "fast-check";

const slips = [
  "",
  " ",
  "\n",
  "\t",
  ":",
  ": ",
  "- ",
  ",",
  '"',
  "'",
  "#",
  "&a ",
  "*",
  "!",
  "|",
  "{",
  "}",
  "[",
  "]",
  "\0",
  "<<: ",
  "---\n",
];

/** The text with up to three typing slips. */
export function mutatedText(text) {
  const slip = fc.tuple(fc.noBias(fc.nat(text.length)), fc.constantFrom(0, 0, 1, 1, 2, 12), fc.constantFrom(...slips));
  return fc
    .array(slip, { minLength: 1, maxLength: 3 })
    .map((all) => all.reduce((rest, [at, cut, put]) => rest.slice(0, at) + put + rest.slice(at + cut), text));
}

const oddValues = [
  undefined,
  null,
  {},
  [],
  [null],
  [{}],
  [[]],
  "",
  " ",
  "x",
  "a\nb",
  "$(X)",
  0,
  -1,
  1.5,
  1e30,
  true,
  false,
];

/** The value with up to three of its parts removed, replaced, or wrapped in a list or map. */
export function mutatedValue(value) {
  const change = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...oddValues).map((odd) => () => structuredClone(odd)) },
    fc.constantFrom(
      (old) => [old],
      (old) => ({ value: old }),
    ),
  );
  const edit = fc.tuple(fc.noBias(fc.constantFrom(...pathsIn(value))), change);
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const copy = structuredClone(value);
    for (const [path, apply] of edits) {
      const owner = path.slice(0, -1).reduce((parent, step) => parent?.[step], copy);
      if (typeof owner === "object" && owner !== null) owner[path.at(-1)] = apply(owner[path.at(-1)]);
    }
    return copy;
  });
}

function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])]);
}
