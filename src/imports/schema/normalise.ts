import { isDeepStrictEqual } from "node:util";
import type { Schema } from "../../../schemas/index.js";
import { sopsLine, stillEncrypted } from "../document/encrypted.ts";
import { tryParseDuration } from "../duration.ts";
import { InputError, type FieldPath, type Findings } from "../findings.ts";
import type { EmptySource } from "../format.ts";
import { nearestName } from "./nearest.ts";
import { listItemsSchema } from "./object-lists.ts";
import { fieldNames, fieldSchema, isUntyped, itemSchema, wantsText } from "./walk.ts";
import { isNull, limits, showKey } from "../document/tree.ts";
import type { Field, Mapping, Scalar, Tree } from "../document/tree.ts";
import { unfilledAt, type Unfilled } from "./unfilled.ts";
import { variantFor } from "./variants.ts";

export interface Normalised {
  value: unknown;
  /** The values of fields marked `writeOnly`. */
  secrets: string[];
  /** The secret fields that were probably never filled in. */
  unfilled: Unfilled[];
  targets: unknown[];
  emptySources: EmptySource[];
  /** The values that came from a variable or a file's text, outside Targets. */
  sourced: string[];
  /** The `items` of each Kubernetes `List`, which the schema does not describe. */
  objectLists: FieldPath[];
  /** Fields at which a further finding would only repeat an earlier one. */
  faulty: FieldPath[];
  /** Unknown fields of pass-through configurations, which validation must not see. */
  kept: { owner: Record<string, unknown>; name: string; value: unknown }[];
}

/** A field's path, and the properties that it inherits from its parents. */
interface Place {
  path: FieldPath;
  secret?: boolean;
  keepsUnknown?: boolean;
  inTarget?: boolean;
}

/**
 * Turns a tree into the value to validate. Text keeps its spelling. Null, deprecated and unknown fields are removed.
 */
export function normalise(
  tree: Tree,
  root: Schema,
  findings: Findings,
  allowUnknown: boolean,
  publicFields: readonly FieldPath[] = [],
): Normalised {
  const result: Omit<Normalised, "value"> = {
    secrets: [],
    unfilled: [],
    targets: [],
    emptySources: [],
    sourced: [],
    objectLists: [],
    faulty: [],
    kept: [],
  };
  let entries = 0;

  function isPublic(path: FieldPath): boolean {
    return publicFields.some((field) => isDeepStrictEqual(field, path));
  }

  function visit(node: Tree, schema: Schema, outer: Place): unknown {
    const place: Place = {
      path: outer.path,
      secret: outer.secret ? !isPublic(outer.path) : schema.writeOnly,
      keepsUnknown: outer.keepsUnknown || schema["x-keep-unknown-fields"],
      inTarget: outer.inTarget || schema["x-target"],
    };
    if (schema["x-verbatim"]) return verbatim(node, place.path);
    if (node.kind === "scalar") return scalar(node, schema, place);
    if (node.kind === "list") {
      for (const source of node.emptySources ?? []) result.emptySources.push({ ...source, path: place.path });
      const items = itemSchema(schema);
      if (!isUntyped(items)) countEntries(node.items.length, place.path);
      return node.items.map((item, index) => visit(item, items, { ...place, path: [...place.path, index] }));
    }
    const value = mapping(node, variantFor(node, schema), place);
    if (schema["x-target"]) result.targets.push(value);
    return value;
  }

  /**
   * Checking an entry takes much longer than reading it, so a list that is too long is refused before the checks begin.
   */
  function countEntries(count: number, path: FieldPath): void {
    entries += count;
    if (entries <= limits.entries) return;
    const message = `makes the lists of this part together exceed the limit of ${limits.entries} entries`;
    throw new InputError([{ path, message, ...findings.locate(path) }]);
  }

  /** Converts a value that is passed on as it is, with its nulls and unknown keys. */
  function verbatim(node: Tree, path: FieldPath): unknown {
    if (node.kind === "scalar") return scalar(node, {}, { path });
    if (node.kind === "list") return node.items.map((item, index) => verbatim(item, [...path, index]));
    return Object.fromEntries([...node.fields].map(([key, { value }]) => [key, verbatim(value, [...path, key])]));
  }

  function scalar({ value, text, sourced }: Scalar, schema: Schema, { path, secret, inTarget }: Place): unknown {
    if (value === null) return value;
    // Files and variables were checked when they were read. This covers imports that a caller of the library passes as
    // an object.
    if (sopsLine(text)) refuse(path, stillEncrypted("SOPS"));
    const isNumber = typeof value === "number" && !wantsText(schema, value);
    if (sourced && !inTarget && !isNumber) result.sourced.push(text);
    if (secret && text !== "") result.secrets.push(text);
    // Kubernetes reads 1_000 and 0x10 as numbers before it takes them for quantities.
    if (schema["x-definition"] === "quantity" && typeof value === "number" && /[_xob]/i.test(text))
      return String(value);
    // A kubeconfig has no numeric field, and a token may consist of digits.
    if (typeof value === "string" || wantsText(schema, value) || (inTarget && typeof value === "number")) {
      if (schema["x-definition"] === "duration" && isTooLong(text)) {
        refuse(path, "must be shorter than 292 years");
      }
      return text;
    }
    if (typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
      refuse(path, `must be a number between -${Number.MAX_SAFE_INTEGER} and ${Number.MAX_SAFE_INTEGER}`);
    } else if (typeof value === "number" && isUntyped(schema) && mayBeMeantAsText(text, path)) {
      const fault = "is read as a number, which changes its digits, as 1.10 becomes 1.1";
      findings.warn(path, `${fault}; if it is text, such as a version, put it in quotes`);
    }
    return value;
  }

  function mapping(node: Mapping, schema: Schema, place: Place): Record<string, unknown> {
    const owner: Record<string, unknown> = {};
    for (const [name, field] of node.fields) {
      const below = { ...place, path: [...place.path, name] };
      const items = listItemsSchema(node, schema, name);
      if (items) result.objectLists.push(below.path);
      const known = items ?? fieldSchema(schema, name);
      if (known && (place.secret || known.writeOnly) && !place.inTarget) checkFilled(field.value, known, below.path);
      if (name === "__proto__") {
        refuse(below.path, "cannot be used as a name");
      } else if (isNull(field.value) && /^\S+:\S/.test(name)) {
        report("errors", place.path, name, field, "has no value; put a space after the colon");
      } else if (!known) {
        const holdsAnchors = place.path.length === 0 && /^(x-|\.)/.test(name);
        if (!holdsAnchors) unknown(name, field, schema, place);
        if (allowUnknown && place.keepsUnknown && !isNull(field.value)) {
          result.kept.push({ owner, name, value: visit(field.value, {}, below) });
        }
      } else if (isNull(field.value) || (known["x-zero-is-absent"] && isZero(field.value))) {
        continue;
      } else if (known.deprecated) {
        findings.warn(below.path, ["is ignored.", known.description].join(" ").trim());
      } else {
        if (known["x-warning"]) findings.warn(below.path, known["x-warning"]);
        owner[name] = visit(field.value, known, below);
      }
    }
    return owner;
  }

  function checkFilled(node: Tree, schema: Schema, path: FieldPath): void {
    const unfilled = node.kind === "scalar" && !schema.deprecated ? unfilledAt(path, schema, node) : undefined;
    if (!unfilled) return;
    findings.warn(path, `${unfilled.fault}; fill it in, or remove it`);
    result.unfilled.push(unfilled);
  }

  function unknown(name: string, field: Field, schema: Schema, { path, keepsUnknown }: Place): void {
    const names = fieldNames(schema);
    const parent = names.find((other) => fieldNames(fieldSchema(schema, other) ?? {}).includes(name));
    const nearest = nearestName(name, names);
    if (nearest !== undefined && !allowUnknown) result.faulty.push([...path, nearest]);
    const guesses = [nearest, parent && `${parent}.${name}`].filter(Boolean);
    const hint = guesses.length > 0 ? `; did you mean ${guesses.join(" or ")}?` : listOf(names);
    const fate = !allowUnknown ? "" : keepsUnknown ? " and is passed on unchecked" : " and is ignored";
    // In `{password: a,b}`, YAML reads `b` as a key with no value. Such a key may be part of a secret, so it is hidden.
    const shown = isNull(field.value) && guesses.length === 0 ? "…" : name;
    report(allowUnknown ? "warnings" : "errors", path, shown, field, `is not a known field${fate}${hint}`);
  }

  function report(list: "errors" | "warnings", path: FieldPath, name: string, field: Field, message: string): void {
    const { file, line } = field;
    findings[list].push({ ...(file !== undefined && { file }), path: [...path, showKey(name)], message, line });
  }

  function refuse(path: FieldPath, message: string): void {
    findings.error(path, message);
    result.faulty.push(path);
  }

  return { value: visit(tree, root, { path: [] }), ...result };
}

/** A version such as 22.10, an id such as 0123, or a hash such as 12e34. A file's mode really is an octal number. */
function mayBeMeantAsText(number: string, path: FieldPath): boolean {
  return /^(\d+\.\d*0|\d+e\d+)$/.test(number) || (/^0\d+$/.test(number) && !/mode$/i.test(String(path.at(-1))));
}

function isZero(node: Tree): boolean {
  return node.kind === "scalar" && ["", "0", "0s"].includes(node.text);
}

function isTooLong(duration: string): boolean {
  return tryParseDuration(duration) === undefined && tryParseDuration(duration.replace(/\d+/g, "1")) !== undefined;
}

function listOf(names: string[]): string {
  return names.length > 0 && names.length <= 8 ? `; the fields here are ${names.join(", ")}` : "";
}
