/** Whether the kill tests try every write. The tier `full` sets this. Otherwise they try a sample. */
export const killsAtEveryWrite = process.env.KILL_POINTS === "all";

/** Chooses the sample of kills, and the faults of the bad network. */
export const killSeed = Number(process.env.KILL_SEED ?? 1);
