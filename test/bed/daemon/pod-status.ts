export const timestamp = (time = Date.now()) => new Date(time).toISOString().replace(/\.\d+Z$/, "Z");

export function unschedulableStatus(message, since) {
  const condition = { type: "PodScheduled", status: "False", reason: "Unschedulable", message };
  return { phase: "Pending", conditions: [{ ...condition, lastTransitionTime: timestamp(since) }] };
}

/** The status of a scheduled pod. The first container is in `state`. The others run once the first has started. */
export function podStatus({ pod, address, hostAddress, state, lastState, restartCount, ready, readyChanged, created }) {
  const started = Boolean(state.running || lastState);
  const condition = (type, holds, time) => ({
    type,
    status: holds ? "True" : "False",
    lastTransitionTime: timestamp(time),
  });
  const running = state.running ? state : { running: { startedAt: timestamp(created) } };
  const containerStatus = ({ name, image }, index) => {
    const own = index === 0 || !started;
    return {
      name,
      image,
      imageID: "",
      state: own ? state : running,
      lastState: own && lastState ? { terminated: lastState } : {},
      restartCount: own ? restartCount : 0,
      ready: own ? ready : true,
      started: own ? Boolean(state.running) : true,
    };
  };
  return {
    phase: started ? "Running" : "Pending",
    hostIP: hostAddress,
    podIP: address,
    podIPs: [{ ip: address }],
    startTime: timestamp(created),
    conditions: [
      condition("PodScheduled", true, created),
      condition("Initialized", true, created),
      condition("ContainersReady", ready, readyChanged),
      condition("Ready", ready, readyChanged),
    ],
    containerStatuses: pod.spec.containers.map(containerStatus),
  };
}
