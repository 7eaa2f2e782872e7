import { expect } from "chai";
import { loadParts } from "../../../src/landscape/load.ts";
import { SILENT } from "../../../src/operation/model/reporter.ts";
import { renderParts } from "../../../src/operation/parts/reading.ts";

describe("an offline render of a deployed garden", () => {
  it("shows all of etcd's members, although a run starts with one", async () => {
    const value = {
      version: "v1.149.3",
      virtualGarden: { etcd: { replicas: 3 }, kubeAPIServer: {} },
      gardenerAPIServer: {},
    };
    const parts = await loadParts({ imports: { value }, allow: {}, offline: true });
    const [part] = await renderParts(parts, { reporter: SILENT, showSecrets: false, offline: true });
    const { object } = part.value.find(({ object }) => object.kind === "StatefulSet");
    expect(object.spec.replicas).to.equal(3);
  });
});
