const group = (apiVersion, clusterScoped, namespaced) =>
  Object.entries({ ...clusterScoped, ...namespaced }).map(([kind, resource]) => ({
    apiVersion,
    group: apiVersion.split("/")[0],
    kind,
    resource,
    namespaced: kind in namespaced,
  }));

/** What the stand-in API server serves. The settings group is there up to v1.141. */
export const kinds = [
  ...group("core.gardener.cloud/v1", { ControllerDeployment: "controllerdeployments" }, {}),
  ...group(
    "core.gardener.cloud/v1beta1",
    {
      BackupBucket: "backupbuckets",
      CloudProfile: "cloudprofiles",
      ControllerDeployment: "controllerdeployments",
      ControllerInstallation: "controllerinstallations",
      ControllerRegistration: "controllerregistrations",
      ExposureClass: "exposureclasses",
      Project: "projects",
      Seed: "seeds",
    },
    {
      BackupEntry: "backupentries",
      InternalSecret: "internalsecrets",
      NamespacedCloudProfile: "namespacedcloudprofiles",
      Quota: "quotas",
      SecretBinding: "secretbindings",
      Shoot: "shoots",
      ShootState: "shootstates",
    },
  ),
  ...group(
    "seedmanagement.gardener.cloud/v1alpha1",
    {},
    { Gardenlet: "gardenlets", ManagedSeed: "managedseeds", ManagedSeedSet: "managedseedsets" },
  ),
  ...group("operations.gardener.cloud/v1alpha1", {}, { Bastion: "bastions" }),
  ...group(
    "security.gardener.cloud/v1alpha1",
    {},
    { CredentialsBinding: "credentialsbindings", WorkloadIdentity: "workloadidentities" },
  ),
  ...group(
    "settings.gardener.cloud/v1alpha1",
    { ClusterOpenIDConnectPreset: "clusteropenidconnectpresets" },
    { OpenIDConnectPreset: "openidconnectpresets" },
  ),
];
