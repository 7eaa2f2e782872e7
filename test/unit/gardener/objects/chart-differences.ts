// Every way in which our objects differ from the last Helm chart's, by reason.
// A line starts with the side that alone has the fact, then the object, then the field.
export const intendedDifferences = {
  "Helm's labels are gone, from selectors too": [/^chart: .*\.(chart|release|heritage)=/],
  "every object says whose it is": [/^ours: \S+ \.metadata\.labels\.(app|role)=/],
  "beside a gardenlet, only labelled callers reach the webhooks of extensions": [
    /^ours: Deployment\/garden\/gardener-apiserver .*\/to-(extensions-)?all-webhook-targets\S*=allowed$/,
  ],
  "gardenlets need gardener-info, which the chart never wrote": [
    /^ours: ConfigMap\/gardener-system-public\/gardener-info$/,
  ],
  "the chart left the namespace of a single cluster to Helm": [/^ours: Namespace\/garden$/],
  "Kubernetes no longer makes token Secrets by itself": [/^ours: Secret\/garden\/gardener-[a-z-]+-token$/],
  "pods have an account of their own, for projected tokens, and mount its token only in a single cluster": [
    /^ours: ServiceAccount\/garden\/gardener-[a-z-]+$/,
    /^chart: Deployment.*\.serviceAccountName=default$/,
    /^ours: Deployment.*\.(serviceAccountName=gardener-[a-z-]+|automountServiceAccountToken=true)$/,
  ],
  "the virtual garden's controllers would empty a Service with a selector, and Kubernetes 1.34 routes by slices": [
    /^chart: Service\/garden\/gardener-apiserver \.spec\.(selector\.|ports\[0\]\.targetPort=8443)/,
    /^ours: EndpointSlice\/garden\/gardener-apiserver$/,
    /^ours: Endpoints\/.*skip-mirror=true$/,
  ],
  "all APIServices have the priority that gardener-operator gives them": [
    /^chart: APIService\/v1alpha1\.(operations|security|settings)\S+ \.spec\.(groupPriorityMinimum|versionPriority)=10$/,
    /^ours: APIService\/v1alpha1\.(operations|security|settings)\S+ \.spec\.(groupPriorityMinimum=10000|versionPriority=20)$/,
  ],
  "the chart grants rights on resources that events.k8s.io does not have": [
    /^chart: ClusterRole\/gardener.cloud:admin \.rules has \w+ events\.k8s\.io (endpoints|namespaces|resourcequotas|services)$/,
  ],
  "the chart's restriction hooks lack rules that gardener-operator has": [
    /^ours: .*\[seed-restriction\.gardener\.cloud\]\.rules has CREATE v1 configmaps$/,
    /^ours: .*\[shoot-restriction\.gardener\.cloud\]\.rules has CREATE /,
  ],
  "pods pass the restricted pod security level": [
    /^ours: Deployment.*\.securityContext\./,
    /^ours: Deployment.*\.readOnly=true$/,
  ],
  "the API server is hardened as gardener-operator does it": [
    /^ours: .*\.args has --(profiling=false|livez-grace-period=1m|http2-max-streams-per-connection=1000|tls-cipher-suites=.*)$/,
  ],
  "the API server ends its watches when it stops, so that it exits by itself": [
    /^ours: .*\.args has --shutdown-watch-termination-grace-period=10s$/,
  ],
  "a crashed container's last log lines appear in its status": [
    /^chart: .*\.terminationMessage(Policy=File|Path=\/dev\/termination-log)$/,
    /^ours: .*\.terminationMessagePolicy=FallbackToLogsOnError$/,
  ],
  "the admission controller outlives its Service endpoint, so that no fail-closed call meets a closed port": [
    /^ours: .*admission-controller\]\.lifecycle\.preStop\.sleep\.seconds=5$/,
  ],
  "a pod is ready as soon as it answers, and all new ones serve a short probation before the old ones go": [
    /^chart: Deployment.*\.(readinessProbe\.initialDelaySeconds=1[05]|minReadySeconds=30)$/,
    /^ours: Deployment.*\.(startupProbe\.|readinessProbe\.initialDelaySeconds=0$|minReadySeconds=6$|spec\.strategy\.)/,
  ],
  "a gardenlet's resource manager neither changes nor blocks our workloads": [
    /^ours: .*\.resources\.gardener\.cloud\/skip\S*=true$/,
  ],
  "each checksum is named after an object that the pod mounts": [
    /^(chart|ours): Deployment.*\.annotations\.checksum\//,
  ],
  "the scheduler keeps the strategy that the 2022 executor gave it": [
    /^ours: .*schedulers\.shoot\.(candidateDeterminationStrategy=MinimalDistance|concurrentSyncs=5)$/,
  ],
  "one side spells out a default of Kubernetes": [
    /^chart: APIService.*\.insecureSkipTLSVerify=false$/,
    /^chart: PriorityClass.*\.globalDefault=false$/,
    /^ours: (APIService|\w+WebhookConfiguration).*\.(service\.port=443|matchPolicy=Equivalent)$/,
    /^ours: (Service.*\.spec\.type=ClusterIP|Secret.* \.type=Opaque|Deployment.*\.terminationGracePeriodSeconds=30)$/,
  ],
  "one side spells out a default of the program": [
    /^chart: ConfigMap.*\.controllers\.\w+\.concurrentSyncs=5$/,
    /^chart: ConfigMap.*\.controllers\.seed\.(monitorPeriod=40s|syncPeriod=10s)$/,
    /^chart: ConfigMap.*\.controllers\.(seed\w+Check\.syncPeriod=30s|shootQuota\.syncPeriod=60m)$/,
    /^chart: ConfigMap.*\.(triggerDeadlineDuration=2h|retryPeriod=10m|retryJitterPeriod=5m|enableShootControlPlaneRestarter=true)$/,
    /^chart: ConfigMap.*\.enable(Profiling|ContentionProfiling|DebugHandlers)=false$/,
    /^ours: ConfigMap.*\.logFormat=json$/,
  ],
};
