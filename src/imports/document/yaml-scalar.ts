import type { Scalar } from "./tree.ts";

const words = new Map<string, Scalar["value"]>(
  (
    [
      [null, " ~ null Null NULL"],
      [true, "y Y yes Yes YES on On ON true True TRUE"],
      [false, "n N no No NO off Off OFF false False FALSE"],
      [Infinity, ".inf .Inf .INF +.inf +.Inf +.INF"],
      [-Infinity, "-.inf -.Inf -.INF"],
      [NaN, ".nan .NaN .NAN"],
    ] as const
  ).flatMap(([value, spellings]) => spellings.split(" ").map((word) => [word, value] as const)),
);

/** The value of an unquoted scalar as Kubernetes reads it: YAML 1.1, but without dates and base-60 numbers. */
export function resolvePlain(text: string): Scalar["value"] {
  const word = words.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;

  const digits = text.replaceAll("_", "").replace(/^[-+]/, "");
  const sign = text.startsWith("-") ? -1 : 1;
  if (/^0[0-7]+$/.test(digits)) return sign * parseInt(digits, 8);
  if (/^(0x[\da-f]+|0o[0-7]+|0b[01]+|(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?)$/i.test(digits)) {
    return Number.isFinite(Number(digits)) ? sign * Number(digits) : text;
  }
  return text;
}
