import type { Image } from "./format.ts";
import { formatImage } from "./image.ts";

/** Source prefix to target prefix. */
export type RegistryOverrides = Readonly<Record<string, string>>;

/** The image as a container names it, after any override. */
export function imageReference(image: Image, overrides?: RegistryOverrides): string {
  return overrideRegistry(formatImage(image), overrides);
}

/** The name as a container runtime reads it: the host in lower case, and Docker Hub spelled out. */
function fullName(name: string): string {
  const [first = "", ...rest] = name.split("/");
  const hasHost = rest.length > 0 && (/[.:A-Z]/.test(first) || first === "localhost");
  const host = hasHost ? first.toLowerCase().replace(/^index\.(?=docker\.io$)/, "") : "docker.io";
  const path = hasHost ? rest.join("/") : name;
  return `${host}/${host === "docker.io" && !path.includes("/") ? "library/" : ""}${path}`;
}

/**
 * Replaces the longest matching prefix. A prefix must end at a boundary: `quay.io` matches neither `quay.io:5000/a` nor
 * `quay.io.example/a`.
 */
export function overrideRegistry(reference: string, overrides: RegistryOverrides = {}): string {
  const trim = (prefix: string) => prefix.replace(/\/$/, "");
  const sources = Object.entries(overrides)
    .map(([source, target]) => ({ source: trim(source), target: trim(target) }))
    .sort((a, b) => b.source.length - a.source.length);
  for (const spelling of [reference, fullName(reference)]) {
    const best = sources.find(({ source }) => {
      const next = spelling.charAt(source.length);
      const prefix = spelling === reference ? source : source.replace(/^[^/]*/, (host) => host.toLowerCase());
      return spelling.startsWith(prefix) && (["", "/", "@"].includes(next) || (next === ":" && source.includes("/")));
    });
    if (best) return best.target + spelling.slice(best.source.length);
  }
  return reference;
}
