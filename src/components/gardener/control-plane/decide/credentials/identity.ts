import { randomInt } from "node:crypto";
import { CLUSTER_IDENTITY } from "../../../../../gardener-api/index.ts";
import { describeRef, flagOf } from "../../../../../kube/index.ts";
import { identityConflict, Refusal } from "../../../../../operation/index.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import type { Installation } from "../../observe/installation.ts";
import { RECORD_NAME } from "../../record.ts";

/** The identity on which the imports and both clusters agree; undefined if none has one. */
export function agreedIdentity(
  { imports }: ControlPlaneSettings,
  installation: Installation,
  restored?: string,
): string | undefined {
  const { state, record, clusterIdentity, deployments } = installation;
  const claims = [
    { identity: state?.identity, source: "the state in the runtime cluster" },
    {
      identity: state ? undefined : flagOf(deployments.apiserver, "cluster-identity"),
      source: "the running API server",
    },
    { identity: record?.identity, source: `the ${RECORD_NAME}` },
    { identity: clusterIdentity, source: `the garden's ${describeRef(CLUSTER_IDENTITY)}` },
    { identity: imports.identity, source: "the import identity" },
    { identity: restored, source: "the import restoreFrom" },
  ];
  const conflict = identityConflict(claims);
  if (conflict) throw new Refusal(conflict);
  return claims.find(({ identity }) => identity !== undefined)?.identity;
}

export const GENERATED_IDENTITY = /^landscape-[a-z]{4}$/;

export function newIdentity(): string {
  return `landscape-${Array.from({ length: 4 }, () => String.fromCharCode(97 + randomInt(26))).join("")}`;
}
