/** A run that lasts longer than this waits for clusters, not for the processor. */
const SHORT_RUN_MS = 1_000;

/** Left alone, V8 lets garbage grow to several times our live data during a key rotation or under `watch`. */
export function keepHeapSmallOnLongRuns(): void {
  setTimeout(() => {
    const { setFlagsFromString } = process.getBuiltinModule("node:v8");
    setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=20 --no-opt");
  }, SHORT_RUN_MS).unref();
}
