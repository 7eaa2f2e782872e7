import type { Image } from "./format.ts";

const host = String.raw`(?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:]+\])(?::\d+)?`;
const segment = String.raw`[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*`;
const tag = String.raw`\w[\w.-]{0,127}`;
const digest = String.raw`sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}`;
const reference = new RegExp(`^((?:${host}/)?${segment}(?:/${segment})*)(?::(${tag}))?(?:@(${digest}))?$`);

/** Splits an image reference, or gives undefined if a container runtime would refuse it. */
export function parseImage(text: string): Image | undefined {
  const [, repository, tag, digest] = (text.length <= 1024 && reference.exec(text)) || [];
  if (repository === undefined) return undefined;
  return { repository, ...(tag ? { tag } : {}), ...(digest ? { digest } : {}) };
}

export function formatImage({ repository, tag, digest }: Image): string {
  return repository + (tag ? `:${tag}` : "") + (digest ? `@${digest}` : "");
}
