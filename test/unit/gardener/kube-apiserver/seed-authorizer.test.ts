// Against stand-in clusters that are held in memory.
import { expect } from "chai";
import { load } from "js-yaml";
import { INSTALLATION } from "../../../../src/kube/marks.ts";
import { isSignedBy } from "../../../../src/pki/index.ts";
import { merged } from "../../../bed/merged.ts";
import { run } from "../fields/landscape.ts";
import { read, virtual } from "../inputs.ts";

const NOTHING_LIVE = { get: () => undefined, changes: [], preview: true };

function trustedByKubeApiServer({ waves }) {
  const objects = waves.flatMap(({ objects }) => (Array.isArray(objects) ? objects : []));
  const kubeconfig = objects.map(({ object }) => object.data?.["seed.kubeconfig"]).find(Boolean);
  return atob(load(kubeconfig).clusters[0].cluster["certificate-authority-data"]);
}

async function rotate(imports) {
  const settingsFor = async (id) => (await read({ ...imports, certificateRotation: { id } })).settings;
  const { after } = await run(await settingsFor("first"), { secrets: [] });
  // As the engine marks what it applies.
  const marks = { object: { metadata: { annotations: { [INSTALLATION]: "garden/gardener" } } } };
  const desired = after.desired.map((one) => merged(one, marks));
  return (await run(await settingsFor("second"), { ...after, desired })).plan.stages;
}

describe("a rotation of the admission controller's CA, with the seed authorizer", () => {
  it("waits for the user, who runs the garden's kube-apiserver", async () => {
    const stages = await rotate({ ...virtual, rbac: { seedAuthorizer: { enabled: true } } });
    expect(stages.at(-1).pending.join()).to.include("certificateRotation.trustedCA");
  });

  it("goes on if Groundwork deploys the kube-apiserver", async () => {
    const stages = await rotate({ virtualGarden: { kubeAPIServer: {} } });
    expect(stages.flatMap(({ pending }) => pending)).to.deep.equal([]);
    const trusted = stages.map(trustedByKubeApiServer);
    const served = stages.map(({ exports }) => exports(NOTHING_LIVE).gardenerAdmissionControllerTLSServing.crt);
    const trustsEach = (bundle) => [served[0], served[1]].map((crt) => isSignedBy(crt, bundle));
    expect(trusted.map(trustsEach)).to.deep.equal([
      [true, true],
      [true, true],
      [false, true],
    ]);
  });
});
