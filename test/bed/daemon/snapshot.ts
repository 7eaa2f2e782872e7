// The API servers' and the kubelet's own bookkeeping, which no test changes.
const ownedByServer = /\/(masterleases|peerserverleases|leases\/kube-system\/apiserver-|leases\/kube-node-lease\/)/;

/**
 * The clusters' state, taken from etcd. Restoring it there takes one transaction that no finalizer or webhook can
 * delay, and API servers and controllers see it as ordinary watch events.
 */
export async function takeSnapshot(etcd, prefix, spared = () => false) {
  const read = async (options) =>
    (await etcd.read(prefix, options)).filter(({ key }) => !ownedByServer.test(key) && !spared(key));
  const saved = new Map((await read()).map((entry) => [entry.key, entry]));

  /** Says whether anything had to be restored. */
  return async function restore() {
    const live = new Map((await read({ keysOnly: true })).map((entry) => [entry.key, entry]));
    const remove = [...live.values()].filter(({ key }) => !saved.has(key));
    const put = [...saved.values()].filter(({ key, revision }) => live.get(key)?.revision !== revision);
    if (remove.length + put.length === 0) return false;
    const revision = await etcd.change({ remove, put });
    for (const entry of put) entry.revision = revision;
    return true;
  };
}
