/** The keywords that a run looks at. Every `$ref` has been replaced by its target. */
export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  description?: string;
  required?: string[];
  properties?: Record<string, Schema | boolean>;
  patternProperties?: Record<string, Schema | boolean>;
  additionalProperties?: Schema | boolean;
  items?: Schema | boolean;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  pattern?: string;
  minLength?: number;
  contentEncoding?: string;
  contentMediaType?: string;
  writeOnly?: boolean;
  deprecated?: boolean;
  "x-definition"?: string;
  "x-default-is-late"?: boolean;
  "x-expected"?: string;
  "x-keep-unknown-fields"?: boolean;
  "x-part"?: [component: string, field?: string];
  "x-target"?: boolean;
  "x-verbatim"?: boolean;
  "x-warning"?: string;
  "x-zero-is-absent"?: boolean;
}

export interface Violation {
  keyword: string;
  instancePath: string;
  schemaPath: string;
  /** The schema that holds the keyword. */
  parentSchema?: Schema;
  params: Record<string, unknown>;
  propertyName?: string;
}

export interface CompiledSchema {
  schema: Schema;
  /** For imports, it also fills in the defaults. */
  validate: { (value: unknown): boolean; errors?: Violation[] | null };
}

export function loadSchema(component: string, side: "imports" | "exports" | "state"): Promise<CompiledSchema>;

/** The text of one self-contained schema for Gardener's imports as people write them. */
export function loadEditorSchema(): Promise<string>;
