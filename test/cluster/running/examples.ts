import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { kubeconfigText, targetFor } from "../../bed/kubeconfig.ts";
import { projectRoot } from "../../bed/layout.ts";

export const example = (file) => readFileSync(join(projectRoot, "examples", "kubernetes", file), "utf8");

/** Applies an example as an administrator would. `edit` may change each object first. */
export async function applyExample(cluster, file, edit = (object) => object) {
  for (const object of loadAll(example(file))) await cluster.apply(edit(object));
}

/** A token of the examples' account. */
export async function accountToken(cluster) {
  const path = `${await cluster.pathOf("ServiceAccount", "groundwork/groundwork")}/token`;
  return (await cluster.request("POST", path, { spec: {} })).status.token;
}

export async function accountTarget(cluster) {
  return targetFor(kubeconfigText({ server: cluster.server, ca: cluster.ca.crt, token: await accountToken(cluster) }));
}
