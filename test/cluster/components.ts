// The four further components, each with what it needs in fresh clusters and one Deployment of its own.
import { reset } from "../bed/index.ts";
import * as ccm from "./cloud-controller-manager/fixtures.ts";
import * as proxy from "./cluster-proxy/hub.ts";
import * as hcco from "./hosted-cluster-config-operator/scene.ts";
import * as osm from "./operating-system-manager/installation.ts";

const tunnel = { entrypoint: { type: "Hostname", hostname: "proxy.example.test" }, agent: { clusterName: "one" } };

export const otherComponents = [
  {
    name: "operating-system-manager",
    prepare: reset,
    input: () => osm.input(),
    deployment: osm.CONTROLLER,
  },
  {
    name: "cluster-proxy",
    prepare: reset,
    input: () => proxy.input(tunnel),
    deployment: "open-cluster-management-cluster-proxy/cluster-proxy",
  },
  { name: hcco.NAME, prepare: () => hcco.setScene([]), input: () => hcco.input(hcco.STANDALONE), deployment: hcco.KEY },
  {
    name: "cloud-controller-manager",
    prepare: () => reset().then(() => ccm.installKinds()),
    input: () => ccm.inputFor("AWS"),
    deployment: `${ccm.ns}/aws-cloud-controller-manager`,
  },
];
