import type { Image } from "./format.ts";
import { formatImage } from "./image.ts";

/** Source prefix to target prefix. */
export type RegistryOverrides = Readonly<Record<string, string>>;

/** The image as a container names it, after any override. */
export function imageReference(image: Image, overrides?: RegistryOverrides): string {
  return overrideRegistry(formatImage(image), overrides);
}

/** Replaces the longest source that is a whole prefix: `quay.io` is one neither of `quay.io:5000/a` nor of `quay.io.example/a`. */
export function overrideRegistry(reference: string, overrides: RegistryOverrides = {}): string {
  const trim = (prefix: string) => prefix.replace(/\/$/, "");
  const [best] = Object.entries(overrides)
    .map(([source, target]) => ({ source: trim(source), target: trim(target) }))
    .filter(({ source }) => {
      const next = reference.charAt(source.length);
      return reference.startsWith(source) && (["", "/", "@"].includes(next) || (next === ":" && source.includes("/")));
    })
    .sort((a, b) => b.source.length - a.source.length);
  return best ? best.target + reference.slice(best.source.length) : reference;
}
