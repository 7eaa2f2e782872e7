// Preloaded into a measured run. getrusage would also count the memory of the process that started it.
process.on("exit", () => {
  const { readFileSync, writeFileSync } = process.getBuiltinModule("node:fs");
  writeFileSync(process.env.PEAK_MEMORY_FILE, /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
});
