import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));

/** Addresses inside the bed's network namespace, where all of 10.0.0.0/8 is local. */
export const clusters = {
  runtime: { address: "10.255.0.1", services: "10.0", pods: "10.2" },
  garden: { address: "10.255.0.2", services: "10.1", pods: "10.3" },
};
export const apiPort = 6443;
export const storageUrl = "http://127.0.0.1:12379";
export const controlUrl = "http://127.0.0.1:12000";

/** Gardener's own etcd: pods use the first URL with a client certificate, tests look in through the second. */
export const gardenerEtcd = {
  address: "10.255.0.3",
  url: "https://10.255.0.3:2379",
  plainUrl: "http://127.0.0.1:22379",
  prefix: "/registry-gardener",
};

/** A second name for the garden's API server, which its certificate covers. */
export const gardenHost = "api.garden.test";

/** Waits that Kubernetes measures in seconds (minReadySeconds, back-off, shutdown delay) pass this much faster. */
export const clockSpeed = 100;
