import { parseIni } from "./ini-syntax.ts";
import { parseJsonObject } from "./json-object.ts";

/** Gives the text back as it is, once its syntax is known not to stop the provider. */
export function checkedIni(text: string): string {
  parseIni(text);
  return text;
}

/** The same for a provider that reads JSON. */
export async function checkedJson(text: string): Promise<string> {
  if (text.trim() !== "") await parseJsonObject(text);
  return text;
}
