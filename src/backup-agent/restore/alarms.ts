import type { Call } from "./calls.ts";

/** An alarm is stored with the data, and would block the replay and the restored etcd. Gives warnings. */
export async function clearAlarms(call: Call, source: string): Promise<string[]> {
  const { alarms = [] } = await call<{ alarms?: { alarm: string }[] }>("maintenance/alarm", { action: "GET" });
  for (const alarm of alarms) await call("maintenance/alarm", { ...alarm, action: "DEACTIVATE" });
  if (!alarms.some(({ alarm }) => alarm === "CORRUPT")) return [];
  return [`etcd had raised the alarm CORRUPT in ${source}: its members' data differed. Check the restored objects.`];
}
