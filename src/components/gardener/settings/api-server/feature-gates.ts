import type { FieldPath } from "../../../../imports/index.ts";
import type { GardenerVersion } from "../versions.ts";
import { admitName, type KnownNames } from "./known-names.ts";
import { configurationPath, type GardenerInput } from "../model.ts";

const ALL = ["AllAlpha", "AllBeta"];

/** Those of the Kubernetes 1.35 and 1.36 libraries, on which the API server is built. */
const GENERIC = `
  APIResponseCompression APIServerIdentity APIServerTracing APIServingWithRoutine AggregatedDiscoveryRemoveBetaType
  AllowParsingUserUIDFromCertAuth AllowUnsafeMalformedObjectDeletion AnonymousAuthConfigurableEndpoints
  AuthorizeWithSelectors BtreeWatchCache CBORServingAndStorage ComponentFlagz ComponentStatusz
  ConcurrentWatchObjectDecode ConsistentListFromCache ConstrainedImpersonation CoordinatedLeaderElection
  DeclarativeValidation DeclarativeValidationBeta DeclarativeValidationTakeover DetectCacheInconsistency KMSv1
  ListFromCacheSnapshot ManifestBasedAdmissionControlConfig MutatingAdmissionPolicy NativeHistograms OpenAPIEnums
  RemoteRequestHeaderUID ResilientWatchCacheInitialization RetryGenerateName SeparateCacheWatchRPC ShardedListAndWatch
  SizeBasedListCostEstimate StorageVersionAPI StorageVersionHash StreamingCollectionEncodingToJSON
  StreamingCollectionEncodingToProtobuf StructuredAuthenticationConfiguration
  StructuredAuthenticationConfigurationEgressSelector StructuredAuthenticationConfigurationJWKSMetrics
  StructuredAuthorizationConfiguration TokenRequestServiceAccountUIDValidation UnauthenticatedHTTP2DOSMitigation
  UnknownVersionInteroperabilityProxy WatchCacheInitializationPostStartHook WatchFromStorageWithoutResourceVersion
  WatchList`;

const API_SERVER: KnownNames = {
  what: "feature gate of the API server",
  always: [
    ...["CloudProfileCapabilities", "InPlaceNodeUpdates", "VersionClassificationLifecycle"],
    ...ALL,
    ...GENERIC.trim().split(/\s+/),
  ],
  sometimes: { DisableNginxIngressInShoot: "disableNginxIngressGate", LiveControlPlaneMigration: "liveMigrationGate" },
  dropped: [
    ...["AdminKubeconfigRequest", "DynamicAuditing", "SecretBindingProviderValidation", "SeedChange"],
    ...["ShootCARotation", "UseDNSRecords", "WorkerPoolKubernetesVersion"],
  ],
};

const CONTROLLER_MANAGER: KnownNames = {
  what: "feature gate of the controller manager",
  always: ALL,
  sometimes: { DisableNginxIngressInShoot: "disableNginxIngressGate" },
  dropped: ["CachedRuntimeClients", "RotateSSHKeypairOnMaintenance", "UseDNSRecords"],
};

const SCHEDULER: KnownNames = { what: "feature gate of the scheduler", always: ALL };

/** Leaves only the gates that each program knows. */
export function checkFeatureGates(input: GardenerInput, version: GardenerVersion): void {
  const { gardenerAPIServer, gardenerControllerManager, gardenerScheduler } = input.imports;
  const filter = (owner: { featureGates?: Record<string, boolean> }, within: FieldPath, known: KnownNames) => {
    const gates = Object.entries(owner.featureGates ?? {}).filter(([name]) => {
      const path = [...within, "featureGates", name];
      if (/^[A-Za-z0-9]+$/.test(name)) return admitName(name, known, { path, version, input });
      input.findings.error(path, "must be one gate's name, in letters and digits");
      return false;
    });
    owner.featureGates = gates.length > 0 ? Object.fromEntries(gates) : undefined;
  };
  filter(gardenerAPIServer.componentConfiguration, configurationPath("apiserver"), API_SERVER);
  filter(
    gardenerControllerManager.componentConfiguration.config,
    configurationPath("controller-manager", "config"),
    CONTROLLER_MANAGER,
  );
  filter(gardenerScheduler.componentConfiguration.config, configurationPath("scheduler", "config"), SCHEDULER);
}
