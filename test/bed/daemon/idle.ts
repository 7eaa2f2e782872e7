import { readdirSync, readFileSync } from "node:fs";
import { eventually } from "../eventually.ts";

/** The kernel keeps fifteen characters of a program's name. */
const CONTROL_PLANE = /^(etcd|kube-apiserver|kube-controller)$/;

const read = (path) => readFileSync(`/proc/${path}`, "utf8").trim();
const sleeps = (pid, thread) => read(`${pid}/task/${thread}/stat`).includes(") S ");

function allAsleep(names) {
  const children = read("thread-self/children").split(" ").filter(Boolean);
  return children
    .filter((pid) => names.test(read(`${pid}/comm`)))
    .every((pid) => readdirSync(`/proc/${pid}/task`).every((thread) => sleeps(pid, thread)));
}

/**
 * Waits until the child processes with these names have nothing to do. A fixed pause is not enough on a busy machine,
 * where a controller can be seconds behind. So this reads the state of each thread: a thread that waits for a core is
 * not asleep. It looks twice, because work may pass from one program to another during the first look.
 */
export function untilIdle(names = CONTROL_PLANE) {
  return eventually(() => allAsleep(names) && allAsleep(names), { interval: 10, longest: 10 });
}
