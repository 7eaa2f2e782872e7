// The API servers' and the kubelet's own bookkeeping, which no test changes.
const ownedByServer = /\/(masterleases|peerserverleases|leases\/kube-system\/apiserver-|leases\/kube-node-lease\/)/;

/**
 * Splits changes into transactions that each touch a resource only once. An API server ends the watch of a slow client.
 * The client resumes after the last revision that it saw, so it would miss any other change of that revision.
 */
export function transactionsOf(changes) {
  const counts = new Map();
  const transactions = [];
  for (const change of changes) {
    // The keys are /clusters/<cluster>/<resource or group>/…
    const resource = change.key.split("/", 4).join("/");
    const index = counts.get(resource) ?? 0;
    counts.set(resource, index + 1);
    (transactions[index] ??= []).push(change);
  }
  return transactions;
}

/**
 * Saves the clusters' state from etcd, and returns a function that restores it. No finalizer or webhook can delay a
 * write to etcd, and API servers and controllers see the changes as ordinary watch events.
 */
export async function takeSnapshot(etcd, prefix, spared = () => false) {
  const read = async (options) =>
    (await etcd.read(prefix, options)).filter(({ key }) => !ownedByServer.test(key) && !spared(key));
  const saved = new Map((await read()).map((entry) => [entry.key, entry]));

  /** Says whether anything had to be restored. */
  return async function restore() {
    const live = new Map((await read({ keysOnly: true })).map((entry) => [entry.key, entry]));
    const remove = [...live.keys()].filter((key) => !saved.has(key)).map((key) => ({ key }));
    const put = [...saved.values()].filter(({ key, revision }) => live.get(key)?.revision !== revision);
    const transactions = transactionsOf([...remove, ...put]);
    for (const entries of transactions) {
      const revision = await etcd.change(entries);
      for (const entry of entries) entry.revision = revision;
    }
    return transactions.length > 0;
  };
}
