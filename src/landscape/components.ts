import { cloudControllerManager } from "../components/cloud-controller-manager/index.ts";
import { clusterProxy } from "../components/cluster-proxy/index.ts";
import { gardener } from "../components/gardener/index.ts";
import { gardenContents } from "../components/garden-contents/index.ts";
import { gardenlet } from "../components/gardenlet/index.ts";
import { hostedClusterConfigOperator } from "../components/hosted-cluster-config-operator/index.ts";
import { operatingSystemManager } from "../components/operating-system-manager/index.ts";
import type { Component } from "../operation/model/component.ts";

export const components: readonly Component[] = [
  gardener,
  operatingSystemManager,
  hostedClusterConfigOperator,
  clusterProxy,
  cloudControllerManager,
  gardenContents,
  gardenlet,
];
