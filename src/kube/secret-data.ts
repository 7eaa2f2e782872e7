/** Encodes text values as the `data` of a Secret. We never send `stringData`, because the server does not return it. */
export function encodeData(values: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, text]) =>
      text === undefined ? [] : [[key, Buffer.from(text).toString("base64")]],
    ),
  );
}

/** One key of a Secret as text; undefined when the Secret or the key is absent. */
export function secretText(secret: { data?: Record<string, string> } | undefined, key: string): string | undefined {
  const value = secret?.data && Object.hasOwn(secret.data, key) ? secret.data[key] : undefined;
  return value === undefined ? undefined : Buffer.from(value, "base64").toString();
}

/** The API server stores `stringData` as `data`, so the given and the live object would never be equal. */
export function asStored<T extends object>(object: T): T {
  const { stringData, ...rest } = object as { data?: object; stringData?: Record<string, string> };
  return (stringData ? { ...rest, data: { ...rest.data, ...encodeData(stringData) } } : rest) as T;
}
