import { expect } from "chai";
import { load } from "js-yaml";
import { gardenerDescriptor } from "../../bed/gardener/index.ts";
import { eventually, reset, runtime } from "../../bed/index.ts";
import { applyExample, example } from "../../cluster/running/examples.ts";
import { loadGroundwork } from "../bed/index.ts";
import { endOf } from "./ending.ts";

describe("the example Job", () => {
  it("tries again when its pod is deleted in mid-run", async () => {
    await reset();
    await loadGroundwork();
    for (const file of ["runtime-rbac.yaml", "garden-rbac.yaml", "exports-claim.yaml"])
      await applyExample(runtime, file);
    // The run waits for an image that never comes.
    const descriptor = JSON.stringify(gardenerDescriptor("v1.149.3", { apiserver: "v1.149.3-absent" }));
    await runtime.putSecret("groundwork/groundwork-input", {
      "imports.yaml": example("imports.yaml"),
      "component-descriptor.yaml": descriptor,
    });
    const job = load(example("job.yaml"));
    job.spec.template.spec.containers[0].env = [{ name: "GROUNDWORK_POD_GRACE_SECONDS", value: "900" }];
    const { metadata } = await runtime.create(job);
    const pods = () => runtime.list("Pod", { namespace: "groundwork" });
    await eventually(async () => await runtime.get("Deployment", "garden/gardener-apiserver"), {
      timeout: 200_000,
    });

    const [first] = await pods();
    const { exitCode, message } = await endOf(first);
    expect(exitCode).to.equal(1);
    expect(message).to.include("Stopped by SIGTERM");

    const hasFailed = async () =>
      (await runtime.get("Job", `groundwork/${metadata.name}`)).status.conditions?.some(
        ({ type }) => type === "Failed",
      );
    await eventually(
      async () => (await hasFailed()) || (await pods()).some((pod) => pod.metadata.uid !== first.metadata.uid),
    );
    expect(await hasFailed()).not.to.equal(true);
  });
});
