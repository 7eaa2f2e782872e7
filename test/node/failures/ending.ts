import { eventually, runtime } from "../../bed/index.ts";

/** Deletes a pod as a person would, and gives the state in which its container ends. */
export async function endOf({ metadata: { namespace, name, finalizers = [] } }) {
  const key = `${namespace}/${name}`;
  const hold = "example.test/hold";
  await runtime.patch("Pod", key, { metadata: { finalizers: [...finalizers, hold] } });
  await runtime.delete("Pod", key);
  const ended = await eventually(
    async () => (await runtime.get("Pod", key)).status.containerStatuses[0].state.terminated,
  );
  await eventually(async () => {
    const { resourceVersion, finalizers: left } = (await runtime.get("Pod", key)).metadata;
    return runtime.patch("Pod", key, {
      metadata: { resourceVersion, finalizers: left.filter((each) => each !== hold) },
    });
  });
  return ended;
}
