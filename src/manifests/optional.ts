/** The items if the condition holds, to be spread into a list. */
export function when<T>(condition: unknown, ...items: T[]): T[] {
  return condition ? items : [];
}

export function unlessEmpty<T extends object>(map: T | undefined): T | undefined {
  return map && Object.keys(map).length > 0 ? map : undefined;
}

/** Removes the fields that are undefined or an empty list, which the API server would not return. */
export function withoutUnset<T extends object>(fields: T): T {
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value !== undefined);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value))) as T;
}
