const base64 = (text) => Buffer.from(text).toString("base64");

/** Kubeconfig text for a server and either a `token` or a client certificate (`crt`, `key`). */
export function kubeconfigText({ server, ca, token, crt, key }) {
  const user = token ? { token } : { "client-certificate-data": base64(crt), "client-key-data": base64(key) };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "bed",
    clusters: [{ name: "bed", cluster: { server, "certificate-authority-data": base64(ca) } }],
    users: [{ name: "bed", user }],
    contexts: [{ name: "bed", context: { cluster: "bed", user: "bed" } }],
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

/** A Landscaper Target that holds a kubeconfig inline. */
export function targetFor(kubeconfig) {
  return {
    apiVersion: "landscaper.gardener.cloud/v1alpha1",
    kind: "Target",
    spec: { type: "landscaper.gardener.cloud/kubernetes-cluster", config: { kubeconfig } },
  };
}
