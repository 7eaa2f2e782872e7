import { KubeConfig } from "@kubernetes/client-node/dist/config.js";

// From source, which spares each test run the library's build. test/package tests the bundle.
export * as library from "../../../src/index.ts";

export function clientOf({ kubeconfig }, cluster = {}) {
  const client = new KubeConfig();
  client.loadFromString(kubeconfig);
  Object.assign(client.getCurrentCluster(), cluster);
  return client;
}

export function rejection(promise) {
  return promise.then(
    () => Promise.reject(new Error("the call succeeded")),
    (error) => error,
  );
}
