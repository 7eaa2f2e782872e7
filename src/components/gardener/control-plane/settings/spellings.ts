import type { Spelling } from "../../../../imports/index.ts";
import { configurationPath } from "../model.ts";

const apiServer = (...path: string[]) => configurationPath("gardenerAPIServer", ...path);

/** What the types, docs and examples of the 2022 executor called these fields. */
export const SPELLINGS: readonly Spelling[] = [
  { within: [], old: "gardenerAPIserver", current: "gardenerAPIServer" },
  { within: [], old: "clusterIdentity", current: "identity" },
  { within: [], old: "defaultDomain", current: "defaultDomains", listed: true },
  { within: apiServer("etcd"), old: "clientCrt", current: "clientCert" },
  { within: apiServer("audit", "log"), old: "maxAgema", current: "maxAge" },
  { within: apiServer("audit", "webhook"), old: "InitialBackoff", current: "initialBackoff" },
  { within: apiServer("watchCacheSize"), old: "default", current: "defaultSize" },
  { within: configurationPath("gardenerAdmissionController", "config", "server"), old: "https", current: "webhooks" },
];
