import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Program } from "../../bed/daemon/program.ts";
import { passes } from "../../bed/eventually.ts";
import { clusters, gardenHost } from "../../bed/layout.ts";
import { loadImages } from "./images.ts";
import { cniFolder, forwardedZone, nodeAddress, pauseImage, podRange } from "./layout.ts";

const etc = "/run/etc";

/**
 * A kubelet may mistake a pod that has just been removed for a resized pod. Without cgroups, the kubelet then crashes.
 */
function withoutResizing(kubelet) {
  const [, minor] = /v1\.(\d+)/.exec(execFileSync(kubelet, ["--version"], { encoding: "utf8" }));
  // From 1.35 on, this cannot be turned off.
  return Number(minor) < 35 ? { InPlacePodVerticalScaling: false } : {};
}

const configuration = ({ folder, binaries }) => ({
  "containerd.toml": `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${pauseImage}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = { bin_dir = "${cniFolder}", conf_dir = "${etc}" }
`,
  "pods.conflist": JSON.stringify({
    cniVersion: "1.0.0",
    name: "pods",
    plugins: [
      {
        type: "bridge",
        bridge: "cni0",
        isDefaultGateway: true,
        hairpinMode: true,
        ipam: { type: "host-local", subnet: podRange },
      },
    ],
  }),
  "kubelet.yaml": JSON.stringify({
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    featureGates: { KubeletInUserNamespace: true, ...withoutResizing(binaries.kubelet) },
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    oomScoreAdj: 0,
    authentication: { x509: { clientCAFile: join(folder, "runtime", "client-ca.crt") } },
    clusterDNS: [nodeAddress],
    clusterDomain: "cluster.local",
    volumePluginDir: "/var/lib/flex",
    // Never remove an image, since the node cannot pull it again.
    imageGCHighThresholdPercent: 100,
    evictionHard: { "nodefs.available": "100Mi" },
    // A changed Secret reaches a pod's files in seconds, not a minute.
    syncFrequency: "5s",
  }),
  // Without `bind`, CoreDNS would also take port 53 of the forwarded zone's server.
  Corefile: `cluster.local {
  bind ${nodeAddress}
  kubernetes cluster.local {
    kubeconfig ${join(folder, "runtime", "admin.kubeconfig")}
  }
}
${gardenHost} {
  bind ${nodeAddress}
  hosts
}
${forwardedZone.name} {
  bind ${nodeAddress}
  forward . ${forwardedZone.server}
}
. {
  bind ${nodeAddress}
  template ANY ANY {
    rcode NXDOMAIN
  }
}
`,
});

function start({ folder, binaries }, name, args, variables) {
  const program = new Program(binaries[name] ?? name, join(folder, `${name}.log`));
  program.start(args, variables);
  return program;
}

export async function startContainerd(settings) {
  mkdirSync(etc);
  for (const [name, text] of Object.entries(configuration(settings))) writeFileSync(join(etc, name), text);
  const containerd = start(settings, "containerd", [`--config=${etc}/containerd.toml`]);
  await containerd.until(() => existsSync("/run/containerd/containerd.sock"));
  await loadImages({
    tags: [pauseImage],
    files: { "/pause": settings.binaries.catatonit },
    entrypoint: ["/pause", "-P"],
  });
}

/**
 * The kernel tracks some dead connections for minutes, and routes a new connection from the same port to the dead
 * connection's target. The stand-ins make so many connections that this would happen, so the timeouts are shortened.
 */
function forgetDeadConnections() {
  const seconds = {
    // A connection that began just as a Service got its first pod, when kube-proxy neither refused nor forwarded it.
    syn_sent: 1,
    // A connection that was reset while an answer was on its way, from a pod that may be gone by now.
    unacknowledged: 3,
  };
  for (const [state, value] of Object.entries(seconds))
    writeFileSync(`/proc/sys/net/netfilter/nf_conntrack_tcp_timeout_${state}`, String(value));
}

/** Runs only kube-router's firewall. Its router would look for a cloud's metadata service. */
async function enforcePolicies(settings, kubeconfig) {
  writeFileSync("/proc/sys/net/bridge/bridge-nf-call-iptables", "1");
  // Otherwise the kernel reports only one refused connection a second.
  writeFileSync("/proc/sys/net/ipv4/icmp_ratelimit", "0");
  // In a user namespace, the nftables form of iptables cannot load more than some 400 rules at once.
  const tools = "/run/iptables-legacy";
  mkdirSync(tools);
  for (const name of ["iptables", "iptables-save", "iptables-restore"])
    symlinkSync("/usr/sbin/xtables-legacy-multi", join(tools, name));
  const args = [
    kubeconfig,
    "--run-router=false",
    "--run-service-proxy=false",
    "--enable-cni=false",
    "--hostname-override=node",
    "--health-addr=127.0.0.1",
    `--service-cluster-ip-range=${clusters.runtime.services}.0.0/16`,
  ];
  const router = start(settings, "kube-router", args, { PATH: `${tools}:${process.env.PATH}` });
  await router.until(() =>
    execFileSync(join(tools, "iptables-save"), ["-t", "filter"]).includes("KUBE-ROUTER-FORWARD"),
  );
}

/** Starts all that turns the runtime cluster into one that runs pods, and waits until it does. */
export async function joinNode(settings, { client, folder }) {
  const kubeconfig = `--kubeconfig=${join(folder, "admin.kubeconfig")}`;
  start(settings, "kube-scheduler", [
    kubeconfig,
    "--leader-elect=false",
    "--secure-port=0",
    // A busy scheduler now and then misses that a claim is bound, and would leave its pod for five minutes.
    "--pod-max-in-unschedulable-pods-duration=5s",
  ]);
  start(settings, "coredns", ["-conf", `${etc}/Corefile`]);
  start(settings, "kube-proxy", [
    kubeconfig,
    `--cluster-cidr=${podRange}`,
    `--bind-address=${nodeAddress}`,
    "--oom-score-adj=0",
    ...["max-per-core", "tcp-timeout-established", "tcp-timeout-close-wait"].map((name) => `--conntrack-${name}=0`),
  ]);
  const kubeletFlags = [`--config=${etc}/kubelet.yaml`, `--node-ip=${nodeAddress}`];
  const kubelet = start(settings, "kubelet", [kubeconfig, ...kubeletFlags]);
  await kubelet.until(
    passes(async () => {
      const { spec, status } = await client.get("Node", "node");
      const ready = status.conditions.find(({ type }) => type === "Ready");
      if (ready.status !== "True" || spec.taints) throw new Error(`the node takes no pods: ${ready.message}`);
    }),
  );
  forgetDeadConnections();
  if (settings.binaries["kube-router"]) await enforcePolicies(settings, kubeconfig);
  void client.follow("/api/v1/nodes", (_, node) => {
    if (!node?.spec.taints) return;
    const conditions = node.status.conditions.map(({ message }) => message);
    console.error(`The node has the taints ${node.spec.taints.map(({ key }) => key)}: ${conditions.join("; ")}`);
  });
  return {
    /** Restarts the kubelet as a client of this server, or without one as a client of the API server. */
    async connectKubelet(server) {
      const contexts = [{ name: "relay", context: { cluster: "relay" } }];
      const relay = { clusters: [{ name: "relay", cluster: { server } }], contexts, "current-context": "relay" };
      writeFileSync(`${etc}/relay.kubeconfig`, JSON.stringify(relay));
      await kubelet.stop();
      kubelet.start([server ? `--kubeconfig=${etc}/relay.kubeconfig` : kubeconfig, ...kubeletFlags]);
    },
  };
}
