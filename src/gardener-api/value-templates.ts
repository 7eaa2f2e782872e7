// From Gardener v1.147 on, a chart's values can take text from a Secret or ConfigMap: `{{ .resources.NAME.data.KEY }}`.
import type { FieldPath } from "../imports/index.ts";
import { isFields } from "../kube/index.ts";

const TEMPLATE = /\{\{\s*\.resources\.([a-zA-Z0-9]+)\.data\.([a-zA-Z0-9]+)\s*\}\}/g;

/** An entry of the list that gives the templates' names their objects. */
export interface NamedReference {
  name: string;
  resourceRef: { kind: string; name: string };
}

export interface Template {
  name: string;
  key: string;
  /** The value that holds the template. */
  path: FieldPath;
}

export function templatesIn(value: unknown, path: FieldPath = []): Template[] {
  if (typeof value === "string")
    return [...value.matchAll(TEMPLATE)].map(([, name = "", key = ""]) => ({ name, key, path }));
  if (Array.isArray(value)) return value.flatMap((item, index) => templatesIn(item, [...path, index]));
  return isFields(value) ? Object.entries(value).flatMap(([key, inner]) => templatesIn(inner, [...path, key])) : [];
}

/** The values, with each template replaced by its text. */
export function withTemplatesFilled(value: unknown, textOf: (name: string, key: string) => string): unknown {
  if (typeof value === "string") return value.replace(TEMPLATE, (_, name: string, key: string) => textOf(name, key));
  if (Array.isArray(value)) return value.map((item) => withTemplatesFilled(item, textOf));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withTemplatesFilled(inner, textOf)]));
}
