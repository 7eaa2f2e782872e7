import { isUtf8 } from "node:buffer";
import { EVENT_ID, getScalarValue, SCALAR_STYLE } from "js-yaml";
import type { Event, MappingEvent, ScalarEvent, SequenceEvent } from "js-yaml";
import { invisibleSpaceFault } from "./pasted.ts";
import { DocumentError, LimitError, limits } from "./tree.ts";
import type { Field, Mapping, Scalar, Tree } from "./tree.ts";
import { resolvePlain } from "./yaml-scalar.ts";

interface Size {
  values: number;
  characters: number;
}

/** Builds the trees of a text's documents from the parser's events. An alias shares its anchor's tree. */
export class TreeBuilder {
  private readonly source: string;
  private readonly events: Event[];
  private readonly anchors = new Map<string, Size & { tree: Tree; height: number }>();
  private readonly path: (string | number)[] = [];
  private readonly size: Size = { values: 0, characters: 0 };
  private deepest = 0;
  private next = 0;
  private line = 1;
  private nextBreak: number;

  constructor(source: string, events: Event[]) {
    this.source = source;
    this.events = events;
    this.nextBreak = source.indexOf("\n");
  }

  documents(): Tree[] {
    const documents: Tree[] = [];
    while (this.events[this.next++]?.type === EVENT_ID.DOCUMENT) {
      this.anchors.clear();
      while (!this.closes()) documents.push(this.node());
    }
    return documents;
  }

  private closes(): boolean {
    const closes = (this.events[this.next]?.type ?? EVENT_ID.POP) === EVENT_ID.POP;
    if (closes) this.next++;
    return closes;
  }

  private node(role: "key" | "value" = "value"): Tree {
    const event = this.events[this.next++];
    if (!event || event.type === EVENT_ID.DOCUMENT || event.type === EVENT_ID.POP)
      throw this.error("is not valid YAML");
    const anchor = event.anchorStart < 0 ? undefined : this.source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      this.advanceTo(event.anchorStart);
      const known = this.anchors.get(anchor ?? "");
      if (!known)
        throw this.error("has an alias whose anchor is not defined before it; quote a value that starts with *");
      this.grow(known, known.height);
      return known.tree;
    }

    const { values, characters } = this.size;
    const deepestOutside = this.deepest;
    this.deepest = 0;
    const tree = event.type === EVENT_ID.SCALAR ? this.scalar(event, role) : this.collection(event);
    this.grow({ values: 1, characters: tree.kind === "scalar" ? tree.text.length : 0 }, 0);
    if (anchor !== undefined) {
      const size = { values: this.size.values - values, characters: this.size.characters - characters };
      this.anchors.set(anchor, { ...size, tree, height: this.deepest - this.path.length });
    }
    this.deepest = Math.max(this.deepest, deepestOutside);
    return tree;
  }

  private scalar(event: ScalarEvent, role: "key" | "value"): Scalar {
    const line = this.advanceTo(event.valueStart);
    const tag = this.tag(event, ["str", "binary", "timestamp", "int", "float", "bool", "null", "merge"]);
    const written = getScalarValue(this.source, event);
    const fault = event.style === SCALAR_STYLE.PLAIN && invisibleSpaceFault(written, role);
    if (fault) throw this.error(fault);
    const text = tag === "binary" ? this.binaryText(written) : written;
    const resolves = tag ? ["int", "float", "bool", "null"].includes(tag) : event.style === SCALAR_STYLE.PLAIN;
    return { kind: "scalar", value: resolves ? resolvePlain(text) : text, text, line };
  }

  /** Every value is text from here on, so bytes that are not UTF-8 would arrive changed. */
  private binaryText(base64: string): string {
    const bytes = Buffer.from(base64, "base64");
    if (isUtf8(bytes)) return bytes.toString();
    throw this.error("has a !!binary value that is not UTF-8 text; remove the tag, and use a field that takes base64");
  }

  private collection(event: SequenceEvent | MappingEvent): Tree {
    const line = this.advanceTo(event.start);
    this.tag(event, ["seq", "map"]);
    if (event.type === EVENT_ID.MAPPING) return { kind: "mapping", fields: this.fields(), line };
    const items: Tree[] = [];
    while (!this.closes()) items.push(this.nodeAt(items.length));
    return { kind: "list", items, line };
  }

  private fields(): Map<string, Field> {
    const fields = new Map<string, Field>();
    const merged: Mapping[] = [];
    while (!this.closes()) {
      const event = this.events[this.next];
      const key = this.node("key");
      if (key.kind !== "scalar") throw this.error("has a list or map as a key; is a {{ template }} left unfilled?");
      const line = this.line;
      const value = this.nodeAt(key.text);
      if (key.text === "<<" && event?.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN) {
        const sources = value.kind === "list" ? value.items : [value];
        if (!sources.every((source) => source.kind === "mapping")) throw this.error("<< can only merge maps");
        for (const source of sources) merged.push(source);
        continue;
      }
      const first = fields.get(key.text);
      if (first) throw new DocumentError(`is set twice, first on line ${first.line}`, line, [...this.path, key.text]);
      fields.set(key.text, { value, line });
    }
    for (const source of merged) {
      for (const [key, field] of source.fields) if (!fields.has(key)) fields.set(key, field);
    }
    return fields;
  }

  private nodeAt(step: string | number): Tree {
    this.path.push(step);
    const tree = this.node();
    this.path.pop();
    return tree;
  }

  private tag({ tagStart, tagEnd }: ScalarEvent | SequenceEvent | MappingEvent, known: string[]): string | undefined {
    if (tagStart < 0) return undefined;
    const tag = this.source.slice(tagStart, tagEnd).replace(/^!!|^!<tag:yaml\.org,2002:|>$/g, "");
    if (tag === "!" || known.includes(tag)) return tag;
    throw this.error("has an unknown YAML tag; quote a value that starts with !");
  }

  private grow({ values, characters }: Size, height: number): void {
    this.size.values += values;
    this.size.characters += characters;
    this.deepest = Math.max(this.deepest, this.path.length + height);
    const refuse = (excess: string) => new LimitError(`${excess}, with aliases expanded`, this.line);
    if (this.deepest > limits.depth) throw refuse(`is nested more than ${limits.depth} levels deep`);
    if (this.size.values > limits.values) throw refuse(`holds more than ${limits.values} values`);
    if (this.size.characters > limits.characters) throw refuse(`holds more than ${limits.characters} characters`);
  }

  /**
   * Returns the line of an offset. Events come in the order of the text, so the count only moves forward. An empty
   * scalar has no offset, and gets the current line.
   */
  private advanceTo(offset: number): number {
    while (this.nextBreak >= 0 && this.nextBreak < offset) {
      this.line++;
      this.nextBreak = this.source.indexOf("\n", this.nextBreak + 1);
    }
    return this.line;
  }

  private error(message: string): DocumentError {
    return new DocumentError(message, this.line, [...this.path]);
  }
}
