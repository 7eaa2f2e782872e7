// A stand-in for the policies that a gardenlet and its resource manager write. test/landscape has the real ones.
import { selects } from "../../src/kube/selector.ts";

const PREFIX = "networking.resources.gardener.cloud";
const policy = (namespace, podSelector, type, rules) => ({
  metadata: { namespace },
  spec: { podSelector, policyTypes: [type], [type.toLowerCase()]: rules },
});
const inNamespace = (name, matchLabels) => ({
  namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": name } },
  podSelector: { matchLabels },
});

/** `deny-all` and `allow-to-dns`. */
export function gardenletPolicies(namespace) {
  const dns = { to: [inNamespace("kube-system", { "k8s-app": "kube-dns" })], ports: [{ port: 53 }] };
  return [
    policy(namespace, {}, "Ingress", []),
    policy(namespace, {}, "Egress", []),
    policy(namespace, { matchLabels: { "networking.gardener.cloud/to-dns": "allowed" } }, "Egress", [dns]),
  ];
}

/** The name under which pods ask for each port of a Service's pods. */
function offersOf({ metadata: { name, annotations = {} }, spec }) {
  const byAlias = Object.entries(annotations).flatMap(([key, value]) => {
    const [, alias] = /^networking\.resources\.gardener\.cloud\/from-(.+)-allowed-ports$/.exec(key) ?? [];
    return alias ? JSON.parse(value).map(({ port }) => [alias, port]) : [];
  });
  return [...spec.ports.map(({ targetPort }) => [`${name}-tcp-${targetPort}`, targetPort]), ...byAlias];
}

/** `namespaces` maps each namespace to its labels. */
export function servicePolicies(service, namespaces) {
  const { namespace: home, annotations = {} } = service.metadata;
  const selectors = JSON.parse(annotations[`${PREFIX}/namespace-selectors`] ?? "[]");
  const isServed = ([name, labels]) =>
    name === home || selectors.some((one) => selects(one, { "kubernetes.io/metadata.name": name, ...labels }));
  const { selector } = service.spec;
  return Object.entries(namespaces)
    .filter(isServed)
    .flatMap(([namespace]) =>
      offersOf(service).flatMap(([offer, port]) => {
        const infix =
          namespace === home ? "" : `${annotations[`${PREFIX}/pod-label-selector-namespace-alias`] ?? home}-`;
        const matchLabels = { [`${PREFIX}/to-${infix}${offer}`]: "allowed" };
        const ports = [{ port }];
        return [
          policy(home, { matchLabels: selector }, "Ingress", [{ from: [inNamespace(namespace, matchLabels)], ports }]),
          policy(namespace, { matchLabels }, "Egress", [{ to: [inNamespace(home, selector)], ports }]),
        ];
      }),
    );
}
