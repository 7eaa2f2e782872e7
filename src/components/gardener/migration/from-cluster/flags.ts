import type { V1Container, V1Deployment } from "@kubernetes/client-node";
import { mainContainer, type Live } from "../../../../kube/index.ts";

/** The flags of a container by name. A flag without a value is `true`. If a flag is repeated, the last value counts. */
export function flagsIn({ command = [], args = [] }: Pick<V1Container, "command" | "args">): Map<string, string> {
  const words = [...command, ...args];
  const flags = words.flatMap((word, index): [string, string][] => {
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const next = words[index + 1];
    return name === undefined ? [] : [[name, value ?? (next === undefined || /^-./.test(next) ? "true" : next)]];
  });
  return new Map(flags);
}

export interface FlagReader {
  text(name: string): string | undefined;
  number(name: string): number | undefined;
  boolean(name: string): boolean | undefined;
  list(name: string): string[] | undefined;
}

/** As Go's `ParseBool`. */
export function isTrue(text: string): boolean {
  return /^(1|t|true)$/i.test(text);
}

export function flagReader(deployment: Live<V1Deployment>): FlagReader {
  const flags = flagsIn(mainContainer(deployment) ?? {});
  const as =
    <T>(convert: (text: string) => T) =>
    (name: string): T | undefined => {
      const text = flags.get(name)?.replaceAll("$$", "$");
      return text ? convert(text) : undefined;
    };
  return {
    text: as(String),
    number: as(Number),
    boolean: as(isTrue),
    list: as((text) => text.split(",").flatMap((item) => item.trim() || [])),
  };
}
