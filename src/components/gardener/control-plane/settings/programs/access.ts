import type { Access, GardenerInput } from "../../model.ts";
import type { Role } from "../../names.ts";
import { PROGRAMS, ROLES } from "../../programs/index.ts";
import { checkProgramKubeconfig } from "./pod-kubeconfigs.ts";

/** How one program authenticates to the garden. */
export function readAccess(input: GardenerInput, role: Role): Access {
  const { imports, findings } = input;
  checkAccountIsOwn(input, role);
  const { enabled, credentials } = imports.virtualGarden;
  if (!enabled) return { type: "inCluster" };

  const { key } = PROGRAMS[role];
  const at = (field: string) => ["virtualGarden", "credentials", key, field];
  const { type = "tokenSecret" } = credentials;
  const { user, kubeconfig } = credentials[key] ?? {};
  if (kubeconfig !== undefined) {
    checkProgramKubeconfig(role, kubeconfig, at("kubeconfig"), findings);
    return { type: "kubeconfig", kubeconfig, user };
  }
  if (type === "tokenSecret" || type === "tokenRequest") {
    if (user !== undefined) {
      findings.error(
        at("user"),
        `needs a kubeconfig or the type projectedToken; with ${type}, a ServiceAccount is used`,
      );
    }
    // A garden of the user's may grant tokens for only a day, which is too short without an operator.
    const isOurGarden = imports.virtualGarden.kubeAPIServer !== undefined;
    return credentials.type === undefined && isOurGarden ? { type: "tokenSecret", onlyIfInUse: true } : { type };
  }
  if (type === "projectedToken" && user !== undefined) return { type, user };

  const block = imports[PROGRAMS[role].block];
  const runs = !("enabled" in block) || block.enabled !== false;
  if (runs && type === "kubeconfig") findings.error(at("kubeconfig"), "is required with the type kubeconfig");
  if (runs && type === "projectedToken") {
    findings.error(at("user"), "is required with the type projectedToken: the name that the garden gives this token");
  }
  return { type: "tokenSecret" };
}

function checkAccountIsOwn({ imports, findings }: GardenerInput, role: Role): void {
  const accountOf = (program: Role) => imports[PROGRAMS[program].block].deploymentConfiguration.serviceAccountName;
  const path = [PROGRAMS[role].block, "deploymentConfiguration", "serviceAccountName"];
  const first = ROLES.find((other) => accountOf(other) === accountOf(role)) ?? role;
  if (first !== role) {
    findings.warn(path, `is also that of ${PROGRAMS[first].block}, so each program gets the other's rights`);
  } else if (accountOf(role) === "default") {
    findings.warn(path, "is default, so every pod that names no account gets this program's rights");
  }
}
