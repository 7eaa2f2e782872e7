import { expect } from "chai";
import { installChart } from "../../bed/gardener/chart.ts";
import { store } from "../../bed/gardener/index.ts";
import { reset, runtime, succeed } from "../../bed/index.ts";
import { expectReadable, serialsOf, shootStates } from "../day-two/views.ts";
import { expectConverged, inputOf, topology } from "./gardener.ts";
import { killAfter } from "./kill.ts";

const RELEASE = { "meta.helm.sh/release-name": "gardener", "meta.helm.sh/release-namespace": "garden" };

export async function adopt(n) {
  await reset();
  const edit = ({ kind, metadata, spec }) => {
    metadata.annotations = { ...metadata.annotations, ...RELEASE };
    if (kind === "Deployment") spec.replicas = 1;
  };
  const chart = await installChart(topology, { edit });
  // A stand-in for Helm's record of the release.
  const record = "garden/sh.helm.release.v1.gardener.v1";
  await runtime.putSecret(record, {}, { labels: { owner: "helm", name: "gardener" } });
  await store.put(shootStates(2));

  const input = inputOf({}, "v1.141.6");
  const killed = await killAfter(n, "reconcile", input);
  const { exports } = await succeed("reconcile", input);
  await expectConverged({ exports });
  expect(exports).to.include({
    gardenerIdentity: chart.identity,
    gardenerAPIServerEncryptionConfiguration: chart.encryption,
  });
  expect(exports.workloadIdentityKey.key).to.equal(chart.signingKey);
  expect(serialsOf(exports.gardenerAPIServerTLSServing.crt)).to.deep.equal(serialsOf(chart.apiServer.crt));
  expect(serialsOf(exports.gardenerAdmissionControllerTLSServing.crt)).to.deep.equal(serialsOf(chart.admission.crt));
  expect(await runtime.get("Secret", record)).to.equal(undefined);
  expect(JSON.stringify(await runtime.list("Deployment", { namespace: "garden" }))).not.to.include("heritage");
  await expectReadable(topology, 2);
  return killed;
}
