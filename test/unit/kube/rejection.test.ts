import { expect } from "chai";
import { retryPause } from "../../../src/kube/connection/retry.ts";
import { ApiError } from "../../../src/kube/errors.ts";
import { rejectionOf } from "../../../src/kube/rejection.ts";

const answer = (status, reason, detail) => new ApiError("write", status, detail, undefined, reason);

const UNKNOWN_FIELD = answer(500, "", "failed to create typed patch object (/a; Kind=A): .spec.x: field not declared");
const NO_RIGHT = answer(403, "Forbidden", 'secrets "a" is forbidden: User "u" cannot patch resource "secrets"');
const IN_USE = answer(403, "Forbidden", 'cloudprofiles "a" is forbidden: 2 errors occurred:\n\t* one\n\t* two\n\n');

describe("the answer to a write", () => {
  const cases = {
    "an unknown field in an apply": [UNKNOWN_FIELD, "schema"],
    "an unknown field in a create": [answer(400, "BadRequest", 'strict decoding error: unknown field "x"'), "schema"],
    "an invalid value": [answer(422, "Invalid", 'Service "a" is invalid: spec.timeout: Invalid value'), "invalid"],
    "a policy": [answer(422, "Invalid", "ValidatingAdmissionPolicy 'p' with binding 'b' denied request"), "admission"],
    "a webhook": [answer(400, "", 'admission webhook "w" denied the request: the timeout is too long'), "admission"],
    "a plugin": [IN_USE, "admission"],
    "a plugin's plain error": [answer(500, "", "specified version does not set expiration date"), "admission"],
    "a plugin that misses an object": [answer(500, "InternalError", 'Internal error: a "b" not found'), "admission"],
    "a webhook that a plugin asks": [
      answer(500, "InternalError", 'check failed: admission webhook "w" denied the request: no'),
      "admission",
    ],
    "a webhook that sees a conflict": [
      answer(409, "Conflict", 'admission webhook "w" denied the request: only one'),
      "admission",
    ],
    "a missing right": [NO_RIGHT, undefined],
    "a role that grants too much": [answer(403, "Forbidden", "is attempting to grant RBAC permissions"), undefined],
    "a proxy's page": [answer(400, undefined, "<html>"), undefined],
    "a plugin that is starting": [answer(403, "Forbidden", "is forbidden: not yet ready to handle request"), undefined],
    "a webhook that is down": [answer(500, "InternalError", 'failed calling webhook "w"'), undefined],
    "a slow etcd": [answer(500, "", "etcdserver: request timed out"), undefined],
    "a conflict": [answer(409, "Conflict", "the object has been modified"), undefined],
  };
  for (const [name, [error, by]] of Object.entries(cases)) {
    it(`is ${by ? `a rejection by ${by}` : "no rejection"}: ${name}`, () =>
      expect(rejectionOf(error)?.by).to.equal(by));
  }

  it("has each of admission's reasons", () => expect(rejectionOf(IN_USE).reasons).to.deep.equal(["one", "two"]));

  it("advises to check the permissions only if a right is missing", () => {
    expect(NO_RIGHT.message).to.include("Check the permissions");
    expect(IN_USE.message).to.not.include("Check the permissions");
  });

  it("is not repeated for an unknown field", () => {
    const failure = { error: UNKNOWN_FIELD, attempt: 1, serverErrors: 1, elapsedMs: 0, reached: true };
    expect(retryPause(failure, 0)).to.equal(undefined);
  });
});
