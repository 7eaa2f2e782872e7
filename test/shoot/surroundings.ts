// The node as a Seed that builds real Shoots. The load balancer and the statuses of the Seed's monitoring are stand-ins.
import { prepareNode } from "../landscape/example.ts";
import { balancerStatus, idleUnlessReal, MONITORING_STATUSES } from "../landscape/surroundings.ts";
import { addAddress, GATEWAY_ADDRESS } from "./addresses.ts";
import { startNameServer } from "./name-server.ts";
import { loadShootPrograms, SHOOT_IMAGES } from "./programs.ts";

/** A Shoot's API server listens on port 443 without being root. containerd allows that by default only from 2.0 on. */
const LOW_PORTS = { name: "net.ipv4.ip_unprivileged_port_start", value: "0" };

/** On two cores, a Shoot's requests would leave the garden no room for a roll-out. So its pods ask for no CPU. */
function fitToNode({ spec }) {
  const withoutCpu = ({ resources }, index) =>
    resources?.requests?.cpu ? { op: "remove", path: `/spec/containers/${index}/resources/requests/cpu` } : [];
  return [
    { op: "add", path: "/spec/securityContext", value: { ...spec.securityContext, sysctls: [LOW_PORTS] } },
    ...spec.containers.flatMap(withoutCpu),
  ];
}

const patchOf = (pod, namespace) =>
  idleUnlessReal(pod, SHOOT_IMAGES) ?? (namespace.startsWith("shoot--") ? fitToNode(pod) : undefined);

/** Empties the node first. Gives `stop()`, and the `namespacesWithStatuses` in which a stand-in has written a status. */
export async function prepareSeedNode() {
  const namespacesWithStatuses = new Set();
  const noting = (statusOf) => (object) => {
    const status = statusOf(object);
    if (status) namespacesWithStatuses.add(object.metadata.namespace);
    return status;
  };
  // Without `ipMode`, kube-proxy would send this address to the gateway's idle pods.
  const rows = [balancerStatus({ ip: GATEWAY_ADDRESS, ipMode: "Proxy" }), ...MONITORING_STATUSES];
  const statuses = rows.map(([api, plural, statusOf]) => [api, plural, noting(statusOf)]);

  const stopNameServer = await startNameServer();
  const removeAddress = addAddress(GATEWAY_ADDRESS);
  const stopStandIns = await prepareNode({ patchOf, statuses });
  await loadShootPrograms();
  return {
    namespacesWithStatuses,
    async stop() {
      await Promise.all([stopStandIns(), stopNameServer()]);
      removeAddress();
    },
  };
}
