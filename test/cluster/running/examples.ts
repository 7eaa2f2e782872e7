import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { kubeconfigText, targetFor } from "../../bed/kubeconfig.ts";
import { projectRoot } from "../../bed/layout.ts";
import { inEffect } from "../../bed/rbac.ts";

export const example = (file) => readFileSync(join(projectRoot, "examples", "kubernetes", file), "utf8");

/** Applies an example as an administrator would, and waits until its rights are in effect. `edit` may change each object first. */
export async function applyExample(cluster, file, edit = (object) => object) {
  const objects = loadAll(example(file)).map((object) => edit(object));
  for (const object of objects) await cluster.apply(object);
  await Promise.all(objects.filter(({ roleRef }) => roleRef).map((binding) => inEffect(cluster, binding)));
}

/** A token of the examples' account. */
export async function accountToken(cluster) {
  const path = `${await cluster.pathOf("ServiceAccount", "groundwork/groundwork")}/token`;
  return (await cluster.request("POST", path, { spec: {} })).status.token;
}

export async function accountTarget(cluster) {
  return targetFor(kubeconfigText({ server: cluster.server, ca: cluster.ca.crt, token: await accountToken(cluster) }));
}
