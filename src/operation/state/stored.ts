import type { V1Secret } from "@kubernetes/client-node";
import { loadSchema } from "../../../schemas/index.js";
import { canonicalJson, isFields } from "../../kube/json.ts";
import type { ObjectRef } from "../../kube/objects.ts";
import { encodeData, secretText } from "../../kube/secret-data.ts";
import { clusterNames } from "../../imports/clusters.ts";
import type { Component } from "../model/component.ts";
import type { Entry } from "./inventory.ts";
import type { Confirmation } from "../model/loss.ts";
import type { ClusterName } from "../model/plan.ts";
import { UnreadableState } from "../model/refusal.ts";

const FORMAT = 3;

export interface StoredMarks {
  id: string;
  /**
   * The clusters that may have none of the inventory's objects, by the word in their marks. Either no object has been
   * written yet, or `delete` is removing the last one.
   */
  unmarked: readonly string[];
  /** The UIDs of a former installer's objects that do not carry our marks yet. */
  adopted: readonly string[];
  /** What the user has allowed a run to destroy. It stays until that run, or a repeat of it, has succeeded. */
  confirmed?: Confirmation;
  /**
   * Whether the imports gave the installation's identity. Absent before format 3, and for components with no such
   * import.
   */
  identityGiven?: boolean;
  /** The later parts of the landscape that were still installed when this part was deleted. */
  leftBehind?: readonly string[];
}

/** All that an installation keeps between runs. */
export interface Stored {
  state: unknown;
  inventory: readonly Entry[];
  /** Absent in format 1. */
  marks?: StoredMarks;
}

type InventoryRow = ObjectRef & { cluster: ClusterName; wave: Entry["wave"] };
type Format = Pick<Component, "name" | "clusters" | "stateCluster" | "advice">;
type Shape = Record<string, (value: unknown) => boolean>;

const isText = (value: unknown): boolean => typeof value === "string" && value !== "";
const ROW: Shape = {
  apiVersion: isText,
  kind: isText,
  namespace: (value) => value === undefined || isText(value),
  name: isText,
  wave: (value) => Number.isInteger(value) || (typeof value === "string" && /^[a-z]/.test(value)),
};
const areTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isFlag = (value: unknown): boolean => value === undefined || typeof value === "boolean";
const MARKS: Shape = {
  id: isText,
  unmarked: areTexts,
  adopted: areTexts,
  identityGiven: isFlag,
  leftBehind: (value) => value === undefined || areTexts(value),
  confirmed: (value) => value === undefined || (isFields(value) && isText(value.code) && areTexts(value.items)),
};

/** The run that makes a new state, as a message names it. */
export function runWithoutState({ advice }: Pick<Format, "advice">): string {
  return ["reconcile", advice?.withoutState].filter(Boolean).join(" ");
}

function wayBackOf(format: Format): string {
  return `Restore it from a backup. Without one, save a copy, delete it and run ${runWithoutState(format)}.`;
}

function damaged(where: string, fault: string, wayBack: string): UnreadableState {
  return new UnreadableState(`${where} is damaged, and may hold the only copy of a key: ${fault}. ${wayBack}`);
}

export function encodeStored({ state, inventory, marks }: Required<Stored>): Record<string, string> {
  const rows = inventory.map(({ cluster, ref, wave }): InventoryRow => ({
    cluster,
    ...ref,
    wave,
  }));
  return encodeData({
    format: String(FORMAT),
    "state.json": canonicalJson(state),
    "inventory.json": canonicalJson(rows),
    "marks.json": canonicalJson(marks),
  });
}

/** Opens every format up to the present one. An unreadable state throws a refusal, and never counts as "no state". */
export function decodeStored(secret: Pick<V1Secret, "data">, where: string, component: Format): Stored {
  const wayBack = wayBackOf(component);
  const text = secretText(secret, "format")?.trim() ?? "";
  if (!/^[1-9]\d*$/.test(text)) throw damaged(where, "format is not a number", wayBack);
  if (Number(text) > FORMAT) {
    throw new UnreadableState(`${where} has format ${text}, from a newer Groundwork. Use that release or a later one.`);
  }
  const parse = (key: string): unknown => {
    try {
      return JSON.parse(secretText(secret, key) ?? "");
    } catch {
      // The parser's own message would quote the keys.
      throw damaged(where, `${key} is missing, cut short or not JSON`, wayBack);
    }
  };
  const checked = (value: unknown, shape: Shape, name: string): unknown => {
    const field = Object.keys(shape).find((key) => !isFields(value) || !shape[key]?.(value[key]));
    if (field !== undefined) throw damaged(where, `${name} has no valid ${field}`, wayBack);
    return value;
  };

  const state = parse("state.json");
  const rows = parse("inventory.json");
  if (!Array.isArray(rows)) throw damaged(where, "inventory.json is not a list", wayBack);
  const inventory = rows.map((row, index) => {
    const shape = { cluster: (word: unknown) => clusterNames(component).some((name) => name === word), ...ROW };
    const { cluster, wave, ...ref } = checked(row, shape, `inventory.json[${index}]`) as InventoryRow;
    return { cluster, ref, wave };
  });
  if (text === "1") return { state, inventory };
  return { state, inventory, marks: checked(parse("marks.json"), MARKS, "marks.json") as StoredMarks };
}

/** Why a state does not fit the component's schema. The texts contain no value. */
export async function stateFaults(component: string, state: unknown): Promise<string[]> {
  const { validate } = await loadSchema(component, "state");
  if (validate(state)) return [];
  return (validate.errors ?? []).map(({ instancePath, keyword, params }) => {
    const steps = [...instancePath.split("/").slice(1), ...(keyword === "required" ? [params.missingProperty] : [])];
    const field = steps.map(String).join(".");
    if (keyword === "required") return `state.json lacks ${field}`;
    return field ? `state.json has no valid ${field}` : "state.json is not an object";
  });
}

/** As `decodeStored`, but the state must also fit the component's schema. */
export async function openStored(secret: Pick<V1Secret, "data">, where: string, component: Format): Promise<Stored> {
  const stored = decodeStored(secret, where, component);
  const faults = await stateFaults(component.name, stored.state);
  if (faults.length > 0) throw damaged(where, faults.slice(0, 5).join("; "), wayBackOf(component));
  return stored;
}
