/** Whether the text is an absolute URL with that scheme, a host, and no user, query or fragment. */
export function isPlainUrl(text: string, schemes: readonly string[]): boolean {
  if (!/^[a-z]+:\/\/[^\s@?#\\/][^\s@?#\\]*$/.test(text) || !URL.canParse(text)) return false;
  return schemes.includes(new URL(text).protocol.slice(0, -1));
}
