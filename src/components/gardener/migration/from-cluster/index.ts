// Imports that describe a running installation of Gardener's Helm chart.
import { flagOf } from "../../../../kube/index.ts";
import type { Description, RunningClusters } from "../../../../operation/index.ts";
import { PROGRAMS, type Role } from "../../control-plane/index.ts";
import { describeGarden, readAccesses, readConfinement, type LiveAccess } from "./access.ts";
import { describeApiServer } from "./api-server.ts";
import { adviceOnKeys, describeEtcd, describeServing } from "./certificates.ts";
import { findChart, type RunningChart } from "./chart.ts";
import { describeConfig } from "./controllers.ts";
import { describeDeployment } from "./deployment.ts";
import { joinBlocks, type ImportsBlock } from "./described.ts";
import { differencesIn } from "./differences.ts";
import { describeRelease, type PublishedImages } from "./release.ts";

async function describeComponent(chart: RunningChart, role: Role): Promise<ImportsBlock> {
  if (role === "apiserver") {
    const etcd = describeEtcd(chart);
    const serving = await describeServing(chart, role);
    const rest = await describeApiServer(chart);
    return joinBlocks({ etcd: etcd.fields, ...serving.fields, ...rest.fields }, [etcd, serving, rest]);
  }
  const serving = role === "admission-controller" ? await describeServing(chart, role) : { fields: {} };
  return joinBlocks({ ...serving.fields, config: await describeConfig(chart, role) }, [serving]);
}

async function describeProgram(chart: RunningChart, { role, account }: LiveAccess, own: object): Promise<ImportsBlock> {
  const [deployment, component] = await Promise.all([
    describeDeployment(chart, role, account),
    describeComponent(chart, role),
  ]);
  const block = { ...own, deploymentConfiguration: deployment.fields, componentConfiguration: component.fields };
  return joinBlocks({ [PROGRAMS[role].block]: block }, [deployment, component]);
}

export async function describeChart(
  clusters: RunningClusters,
  version: string | undefined,
  published: PublishedImages,
): Promise<Description> {
  const chart = await findChart(clusters);
  const release = describeRelease(chart, version, published);
  const [accesses, { seedAuthorizer, seedRestriction }] = await Promise.all([
    readAccesses(chart),
    readConfinement(chart),
  ]);
  const admission = { enabled: true, seedRestriction: { enabled: seedRestriction } };
  const [garden, ...programs] = await Promise.all([
    describeGarden(chart, accesses),
    ...accesses.map((access) =>
      describeProgram(chart, access, access.role === "admission-controller" ? admission : {}),
    ),
  ]);
  const imports = {
    ...release.fields,
    identity: flagOf(chart.deployments.apiserver, "cluster-identity"),
    virtualGarden: garden.fields,
    rbac: { seedAuthorizer: { enabled: seedAuthorizer } },
    ...Object.assign({}, ...programs.map(({ fields }) => fields)),
    ...(!chart.deployments["admission-controller"] && { gardenerAdmissionController: { enabled: false } }),
  };
  const { outside, advice } = joinBlocks(imports, [release, garden, ...programs]);
  return {
    imports,
    outside,
    advice: [...advice, ...adviceOnKeys(chart)],
    differences: (changes) => differencesIn(chart, changes),
  };
}
