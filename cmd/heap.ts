import { setFlagsFromString } from "node:v8";

/**
 * Left alone, V8 lets garbage grow to several times our live data during a key rotation or under `watch`.
 * Call it once the input is read: V8 rejects the build's bytecode after any change of flags.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=20 --no-opt");
}
