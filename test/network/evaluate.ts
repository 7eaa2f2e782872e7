// A stand-in for a network plugin: it reads NetworkPolicies as Kubernetes defines them, and sends no packet.
import { BlockList, isIPv4 } from "node:net";
import { selects } from "../../src/kube/selector.ts";

function isInBlock({ cidr, except = [] }, ip) {
  const holds = (range) => {
    const [start, bits] = range.split("/");
    const list = new BlockList();
    if (isIPv4(start)) list.addSubnet(start, Number(bits));
    return list.check(ip);
  };
  return holds(cidr) && !except.some(holds);
}

function matches({ ipBlock, namespaceSelector, podSelector = {} }, policy, other) {
  if (ipBlock) return isInBlock(ipBlock, other.ip);
  if (other.namespace === undefined) return false;
  const namespaceLabels = { "kubernetes.io/metadata.name": other.namespace, ...other.namespaceLabels };
  const isInNamespace = namespaceSelector
    ? selects(namespaceSelector, namespaceLabels)
    : other.namespace === policy.metadata.namespace;
  return isInNamespace && selects(podSelector, other.labels);
}

function lets(policies, type, own, other, port) {
  const applying = policies.filter(
    ({ metadata, spec }) =>
      metadata.namespace === own.namespace && spec.policyTypes.includes(type) && selects(spec.podSelector, own.labels),
  );
  const allows = (policy) =>
    (policy.spec[type.toLowerCase()] ?? []).some(({ from, to, ports = [] }) => {
      const peers = from ?? to ?? [];
      const hasPort = ({ protocol = "TCP", port: one = port }) => protocol === "TCP" && one === port;
      return (
        (ports.length === 0 || ports.some(hasPort)) &&
        (peers.length === 0 || peers.some((peer) => matches(peer, policy, other)))
      );
    });
  return applying.length === 0 || applying.some(allows);
}

/** Each end is `{ ip, namespace, namespaceLabels, labels }`. An end outside the cluster has only `ip`. */
export function isAllowed(policies, source, target, port) {
  return lets(policies, "Egress", source, target, port) && lets(policies, "Ingress", target, source, port);
}
