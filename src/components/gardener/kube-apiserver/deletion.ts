import { secretRef } from "../../../kube/index.ts";
import type { Removal } from "../../../operation/index.ts";
import { NAMESPACE, runtimeRef } from "../common/names.ts";
import { ENCRYPTION_SECRET } from "./names.ts";

/** What `--purge` removes of the kube-apiserver: the Secret with its encryption keys, which `delete` keeps. */
export const KUBE_API_SERVER_OBJECTS_TO_PURGE: Removal[] = [runtimeRef(secretRef(NAMESPACE, ENCRYPTION_SECRET.name))];
