import { syncBuiltinESMExports } from "node:module";

const originals = [];

/** Unlike a mocking library, it records no calls: the property test makes millions. */
export function replace(object, name, standIn) {
  originals.push({ object, name, original: Object.getOwnPropertyDescriptor(object, name) });
  object[name] = standIn;
}

export function restoreAll() {
  for (const { object, name, original } of originals.splice(0).reverse()) {
    if (original) Object.defineProperty(object, name, original);
    else delete object[name];
  }
  syncBuiltinESMExports();
}
