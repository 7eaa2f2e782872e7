import type { Imports } from "../../../schemas/gardener/types.ts";
import type { Component, Starter } from "../../operation/component.ts";
import { decide } from "./decide/index.ts";
import { readRestored } from "./decide/restore.ts";
import { planDeletion } from "./deletion.ts";
import { HOME, ROLES } from "./names.ts";
import { readCredentials } from "./observe/expiries.ts";
import { observe, type Observed } from "./observe/index.ts";
import { checkInlineExpiry, gardenerFormat, type Settings } from "./settings/index.ts";
import type { GardenerState } from "./state.ts";

const REPOSITORY = "europe-docker.pkg.dev/gardener-project/releases/gardener";
const EXAMPLE_ETCD = "http://etcd.garden.svc:2379";

const starter: Starter = {
  component: "github.com/gardener/gardener",
  images: (version) =>
    Object.fromEntries(ROLES.map((role) => [role, `${REPOSITORY}/${role}:v${version.replace(/^v/, "")}`])),
  imports: ({ target, etcdUrl = EXAMPLE_ETCD }) => ({
    gardenerAPIServer: { componentConfiguration: { etcd: { url: etcdUrl } } },
    ...(target && { virtualGarden: { enabled: true, kubeconfig: target } }),
  }),
  advice: ({ etcdUrl }) => [
    `In gardenerAPIServer.componentConfiguration.etcd, ${etcdUrl ? "" : "set url, and "}add a secretRef if etcd asks for a client certificate.`,
  ],
};

export const gardener: Component<Imports, Settings, Observed, GardenerState> = {
  ...gardenerFormat,
  starter,
  home: () => HOME,
  withoutState: "with the last exports under restoreFrom",
  identityOf: ({ identity }) => identity,
  validate: async (settings, findings) => {
    checkInlineExpiry(settings, findings, new Date());
    readRestored(settings, findings);
  },
  observe,
  decide,
  readCredentials,
  planDeletion,
};
