import type { Option } from "commander";
import type { Context } from "../context.ts";
import { FLAGS, inputFlags } from "../flags.ts";

/** One command, as the help shows it and the program runs it. */
export interface Definition {
  summary: string;
  /** The arguments after the command's name. */
  example: string;
  options: Option[];
  run(context: Context): Promise<number>;
  writesExports?: boolean;
}

/** A command that only groups others, such as `backup`. */
export interface Group {
  summary: string;
  commands: Definitions;
}

export type Definitions = Record<string, Definition | Group>;

export const FILES = "--imports imports.yaml --component-descriptor component-descriptor.yaml";

/** The flags of every command that reads the imports and a cluster. `formats` are further values of `--output`. */
export function reading(...formats: string[]): Option[] {
  return [...inputFlags(), FLAGS.timeout(), FLAGS.output(...formats)];
}
