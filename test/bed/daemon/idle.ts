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
 * Waits until these children of this process have nothing to do. No pause would tell that on a busy machine, where a
 * controller can be seconds behind; but one that waits for a core is not asleep. Work may pass from one program to
 * another during a look, so it takes two.
 */
export function untilIdle(names = CONTROL_PLANE) {
  return eventually(() => allAsleep(names) && allAsleep(names), { interval: 10, longest: 10 });
}
