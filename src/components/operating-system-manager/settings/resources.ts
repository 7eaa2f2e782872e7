import type { Findings } from "../../../imports/index.ts";
import { amountOf } from "../../../kube/index.ts";
import { unlessEmpty } from "../../../manifests/index.ts";
import { BLOCK } from "../names.ts";
import type { Block } from "./model.ts";

type Resources = Record<"requests" | "limits", Record<string, string>>;

export function controllerResources({ resources }: Block["controller"]): Resources {
  return {
    requests: unlessEmpty(resources?.requests) ?? { cpu: "50m", memory: "128Mi" },
    limits: unlessEmpty(resources?.limits) ?? { cpu: "1", memory: "512Mi" },
  };
}

/**
 * Imports that set only requests get the default limits, and the other way round. The API server would refuse a
 * request above its limit only in the middle of the run.
 */
export function checkResources({ controller }: Block, findings: Findings): void {
  const { requests, limits } = controllerResources(controller);
  for (const [name, request] of Object.entries(requests)) {
    if (!(amountOf(request) > amountOf(limits[name]))) continue;
    const message = `the request for ${name}, ${request}, is above its limit, ${limits[name]}; set both requests and limits`;
    findings.error([BLOCK, "controller", "resources"], message);
  }
}
