import { requestsOf, waitsForRoom } from "../../kube/workloads/pending-pod.ts";
import type { Trouble } from "../../kube/workloads/trouble.ts";

/**
 * For each kind of trouble: a short text for the progress line, and the remedy. The cause appears only in the error.
 */
const WORDS: Record<Trouble["kind"], { state: string; remedy?: string }> = {
  create: { state: "a pod is refused", remedy: "Check the namespace's quotas and admission policies" },
  schedule: { state: "a pod has no node", remedy: "Check the placement, the requests and the nodes" },
  node: { state: "a pod waits for its node" },
  claim: { state: "a pod waits for a claim", remedy: "Check the claim, its storage class and its provisioner" },
  volume: { state: "a pod waits for a volume", remedy: "Provide what the pod mounts, or take the volume out" },
  image: { state: "a pod waits for its image", remedy: "Check the image's name, its registry and its pull secret" },
  start: { state: "a pod cannot start", remedy: "Check the image, and what the pod refers to" },
  crash: { state: "a pod has crashed", remedy: "Correct the error that its log shows" },
  probe: { state: "a pod fails a probe", remedy: "Check the probe, and what the program waits for" },
  unready: { state: "a pod is starting" },
};

export function stateOf({ kind }: Trouble): string {
  return WORDS[kind].state;
}

/**
 * Finds the flag that holds an address from the log. A client library names the address that it cannot reach, but not
 * what it is for.
 */
function flagFor({ pod, container }: Trouble, log: string[]): string | undefined {
  const { command = [], args = [] } = pod?.spec?.containers.find(({ name }) => name === container) ?? {};
  for (const word of [...command, ...args]) {
    const addresses = word.match(/(?<=:\/\/)[^/,@\s]+(?=[/,]|$)/g) ?? [];
    const [flag] = /^--[\w-]+(?==)/.exec(word) ?? [];
    if (flag && addresses.some((address) => log.some((line) => line.includes(address)))) return flag;
  }
  return undefined;
}

function advice(trouble: Trouble, log: string[]): string | undefined {
  const { kind, reason, former, outlook, pod } = trouble;
  if (outlook === "slow") return undefined;
  if (former === "blocking")
    return "This pod belongs to an earlier revision, and blocks the roll-out of the StatefulSet. Delete the pod";
  if (kind === "schedule" && pod && waitsForRoom(pod)) {
    return `The pod evicts no other pod. It needs ${requestsOf(pod)} on one node, and so may each further pod of this roll-out. Add a node or free that room`;
  }
  if (kind === "crash" && reason.includes("OOMKilled")) return "It ran out of memory. Raise its limit";
  const flag = flagFor(trouble, log);
  if (!flag) return WORDS[kind].remedy;
  const check = log.some((line) => /x509|tls: |certificate/i.test(line))
    ? "Check the CA and the client certificate for it"
    : "Check that it is right and answers";
  return `That address is in its ${flag}. ${check}`;
}

/**
 * How policies word the refusal of a user id. Pod security's `runAsUser=0` is about root, which none of our pods asks
 * for.
 */
const USER_REFUSED = /runAs(User|Group)(?!=0)|fsGroup|\b(uid|user[ -]id)s?\b(?!=)/i;

/** `setting` is a component's `withoutFixedUser`. */
export function userAdvice(refusal: string, setting: string | undefined): string | undefined {
  if (!setting || !USER_REFUSED.test(refusal)) return undefined;
  return `If the platform allows only its own user ids, leave them to it with ${setting}`;
}

export function remedyFor(trouble: Trouble, log: string[], withoutFixedUser?: string): string | undefined {
  const refused = trouble.kind === "create" || trouble.kind === "start";
  const text = (refused ? userAdvice(trouble.reason, withoutFixedUser) : undefined) ?? advice(trouble, log);
  return text && `${text}, and run again.`;
}
