import { apiVersionOf, type GardenAccessNow } from "../../../gardener-api/index.ts";
import { formatPath } from "../../../imports/index.ts";
import { allOrErrors, installationOf, knownKind, refOf } from "../../../kube/index.ts";
import type { KubeObject, ObjectRef, Readiness } from "../../../kube/index.ts";
import { isListed, Refusal, type ObserveContext } from "../../../operation/index.ts";
import { CONTENTS, gardenNamespaceOf } from "../names.ts";
import { needsAccess } from "../objects/pods.ts";
import { FIELD, warnAboutUnusedFiles, type Admission, type Settings } from "../settings.ts";
import type { State } from "../state.ts";
import { readConfigurations, registrationOf } from "../webhooks.ts";
import { observeToken, type ObservedToken } from "./access.ts";
import { checkCharts, placesOf } from "./chart-checks.ts";
import { observeRemoval, servicesAmong, usesOf, type ObservedRemoval } from "./removal.ts";
import { render, type Rendered } from "./rendered.ts";

export interface ObservedAdmission extends Rendered {
  /** Set if its pods need access to a virtual garden. */
  token: ObservedToken | undefined;
  /** The Services for which its program registers webhooks. Empty if a chart has the webhooks. */
  services: ObjectRef[];
  /** Set once those Services are deployed. */
  registration: Readiness | undefined;
}

export interface Observed {
  state: State | undefined;
  enabled: boolean | undefined;
  admissions: ObservedAdmission[];
  access: GardenAccessNow | undefined;
  removal: ObservedRemoval;
  /** Dropped Extensions that users can still choose, so that their admission must stay. */
  stillRegistered: string[];
}

type Context = ObserveContext<State>;

const REGISTRATION = { apiVersion: apiVersionOf("ControllerRegistration"), kind: "ControllerRegistration" };

/** Undefined if the user must choose: the garden had one of the Extensions before, perhaps with admission from Helm. */
async function isEnabled({ enabled, extensions }: Settings, context: Context): Promise<boolean | undefined> {
  if (enabled !== undefined || context.state?.enabled) return enabled ?? true;
  if (extensions.length === 0) return undefined;
  const readAll = (refFor: (name: string) => ObjectRef) =>
    Promise.all(extensions.map(({ name }) => context.cluster("garden").get(refFor(name))));
  if ((await readAll((name) => ({ ...REGISTRATION, name }))).every((live) => !live)) return true;
  // The state may have been lost.
  if ((await readAll(gardenNamespaceOf)).some((live) => live && installationOf(live))) return true;
  context.findings.warn(
    [...FIELD, "enabled"],
    `is not set, so the admission of ${extensions.map(({ name }) => name).join(", ")} is not deployed, and the garden ` +
      "does not check their settings. Set it to true, or to false if you deploy that admission yourself",
  );
  return undefined;
}

/** Offline, only the charts from files can be rendered. */
function canRender({ charts, path }: Admission, { runtime, findings }: Context): boolean {
  if (!runtime.isEmpty || Object.values(charts).every((chart) => !chart || chart.file)) return true;
  findings.warn(
    path,
    `is left out, because no chart is pulled offline. Give its charts in ${formatPath(FIELD)}.chartFiles`,
  );
  return false;
}

/** The refusals of several charts are one refusal. */
function asOneError(error: unknown): never {
  if (!(error instanceof AggregateError)) throw error;
  const errors: unknown[] = error.errors;
  throw errors.find((one) => !(one instanceof Refusal)) ?? new Refusal(error.message);
}

/**
 * The dropped Extensions whose registrations the contents have yet to remove. The contents refuse that for one in use,
 * but they run after this part.
 */
async function observeDropped({ contents }: Settings, context: Context): Promise<string[]> {
  const kinds = [REGISTRATION.kind, "Extension"];
  const isGiven = (name: string): boolean =>
    [...contents.values()].some(({ kind, metadata }) => metadata.name === name && kinds.includes(kind));
  const dropped = context.state?.extensions.filter((name) => !isGiven(name)) ?? [];
  const uses = await usesOf(dropped, context);
  if (uses.length > 0)
    throw new Refusal([...uses, "The imports no longer list it. Add it again, or first remove its users."].join("\n"));
  const found = await Promise.all(dropped.map((name) => context.cluster("garden").get({ ...REGISTRATION, name })));
  return found.flatMap((live) => (live && installationOf(live) === CONTENTS ? live.metadata.name : []));
}

export async function observe(settings: Settings, context: Context): Promise<Observed> {
  const { runtime, inventory, state, findings } = context;
  const { virtualGarden } = settings;
  const garden = context.cluster("garden");
  warnAboutUnusedFiles(settings, findings);
  const [enabled, stillRegistered] = await Promise.all([
    isEnabled(settings, context),
    observeDropped(settings, context),
  ]);
  const wanted = enabled ? settings.extensions.filter((one) => canRender(one, context)) : [];
  const [rendered, access, configurations] = await Promise.all([
    allOrErrors(wanted.map((one) => render({ settings, context }, one))).catch(asOneError),
    virtualGarden?.read(runtime, garden),
    readConfigurations(garden),
  ]);
  checkCharts(settings, rendered);

  const observeOne = async (one: Rendered): Promise<ObservedAdmission> => {
    const objects: KubeObject[] = one.runtime?.objects ?? [];
    const hasWebhooks = placesOf(one).some(({ ref }) => knownKind(ref)?.registers === "admission");
    const services = hasWebhooks ? [] : servicesAmong(objects.map(refOf));
    const isDeployed = services.some((ref) => isListed(inventory, { cluster: "runtime", ref }));
    const tokens = virtualGarden && objects.some(needsAccess) && { ...virtualGarden, signer: access?.signer };
    return {
      ...one,
      services,
      token: tokens ? await observeToken(one.name, tokens, context) : undefined,
      registration: isDeployed ? await registrationOf(services, configurations, runtime) : undefined,
    };
  };
  const places = rendered.flatMap(placesOf);
  const dropped = inventory.filter((entry) => !isListed(places, entry));
  const staying = rendered.flatMap((one) => one.runtime?.objects ?? []);
  const [admissions, removal] = await Promise.all([
    Promise.all(rendered.map(observeOne)),
    observeRemoval({ dropped, staying }, configurations, context),
  ]);
  return { state, enabled, admissions, access, removal, stillRegistered };
}
