import { sameQuantity } from "../../../kube/index.ts";

type Quantities = Record<string, string>;

export interface Resources {
  requests?: Quantities;
  limits?: Quantities;
}

/** The sources of a container's resources, from the lowest precedence to the highest. */
export interface ResourceSources {
  defaults?: Resources;
  /** Operators and autoscalers tune these on the Deployment, and expect them to stay. */
  live?: Resources;
  /** An imported value wins only if it has changed since the live Deployment was written. */
  imported?: { before: Resources; now: Resources };
  /** From the HostedControlPlane's annotation. */
  requestOverrides?: Quantities;
}

export function chooseResources({ defaults, live, imported, requestOverrides }: ResourceSources): Resources {
  const choose = (side: keyof Resources): Quantities => {
    const before = imported?.before[side] ?? {};
    const now = imported?.now[side] ?? {};
    const declared = { ...defaults?.[side], ...now };
    // The API server normalises quantities. Copying its spelling into the desired object would look like a change.
    const edited = Object.entries(live?.[side] ?? {}).filter(
      ([name, quantity]) => before[name] === now[name] && !sameQuantity(declared[name], quantity),
    );
    return { ...declared, ...Object.fromEntries(edited) };
  };
  const requests = { ...choose("requests"), ...requestOverrides };
  const limits = choose("limits");
  return {
    ...(Object.keys(requests).length > 0 && { requests }),
    ...(Object.keys(limits).length > 0 && { limits }),
  };
}

/** Formats resources as `requests.cpu=100m,limits.memory=1Gi`. Empty if there are none. */
export function formatResources({ requests = {}, limits = {} }: Resources): string {
  return Object.entries({ requests, limits })
    .flatMap(([side, values]) => Object.entries(values).map(([name, quantity]) => `${side}.${name}=${quantity}`))
    .sort()
    .join(",");
}

/** Parses the output of `formatResources`. */
export function readResources(text = ""): Resources {
  const entries = Object.entries(parseRequests(text).requests);
  const under = (prefix: string) =>
    Object.fromEntries(
      entries.flatMap(([name, quantity]) => (name.startsWith(prefix) ? [[name.slice(prefix.length), quantity]] : [])),
    );
  return { requests: under("requests."), limits: under("limits.") };
}

const REQUEST = /^([\w./-]+)=(\+?(?:\d+\.?\d*|\.\d+)(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?)$/;

/** Parses `cpu=100m,memory=1Gi`. Like HyperShift, it ignores an invalid entry. */
export function parseRequests(text: string): { requests: Record<string, string>; ignored: string[] } {
  const requests: Record<string, string> = {};
  const ignored: string[] = [];
  for (const entry of text.split(",").map((part) => part.trim())) {
    const [, name, quantity] = REQUEST.exec(entry) ?? [];
    if (name && quantity) requests[name] = quantity;
    else if (entry) ignored.push(entry);
  }
  return { requests, ignored };
}
