// The example files, pointed at the bed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { etcd, garden, runtime } from "../index.ts";
import { gardenerEtcd, projectRoot } from "../layout.ts";
import { merged } from "../merged.ts";
import { virtualGardenService } from "./index.ts";

export const examplePath = (name) => join(projectRoot, "examples", "gardener", name);

const withEtcd = (url) => ({ gardenerAPIServer: { componentConfiguration: { etcd: { url } } } });

function example(name, more) {
  return merged(load(readFileSync(examplePath(name), "utf8")), { runtimeCluster: runtime.target, ...more });
}

export const exampleDescriptor = () => readFileSync(examplePath("component-descriptor.yaml"), "utf8");

export const minimalExample = () => example("minimal.yaml", withEtcd(gardenerEtcd.plainUrl));

/** Also creates the Secrets that the file's heading asks for. */
export async function fullExample() {
  const secrets = {
    "garden/etcd-client": { "ca.crt": etcd.caBundle, "tls.crt": etcd.clientCert, "tls.key": etcd.clientKey },
    "garden/registry": { ".dockerconfigjson": "{}" },
    "dns/route53": { AWS_ACCESS_KEY_ID: "an id", AWS_SECRET_ACCESS_KEY: "a key" },
  };
  await runtime.namespace("garden", { "pod-security.kubernetes.io/enforce": "restricted" });
  for (const [key, values] of Object.entries(secrets)) await runtime.putSecret(key, values);
  await runtime.create(virtualGardenService);
  const virtualGarden = { kubeconfig: garden.target };
  return example("full.yaml", { virtualGarden, ...withEtcd(etcd.url) });
}
