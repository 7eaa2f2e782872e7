import { cloudControllerManager } from "../src/components/cloud-controller-manager/index.ts";
import { clusterProxy } from "../src/components/cluster-proxy/index.ts";
import { gardener } from "../src/components/gardener/index.ts";
import { hostedClusterConfigOperator } from "../src/components/hosted-cluster-config-operator/index.ts";
import { operatingSystemManager } from "../src/components/operating-system-manager/index.ts";
import type { Component } from "../src/operation/component.ts";

export const components: readonly Component[] = [
  gardener,
  operatingSystemManager,
  hostedClusterConfigOperator,
  clusterProxy,
  cloudControllerManager,
];
