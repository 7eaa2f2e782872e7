// Names that are built into Gardener's programs.
import { configMapRef } from "../kube/index.ts";

/** The namespace of the control plane and of each gardenlet, in every cluster. */
export const GARDEN_NAMESPACE = "garden";
/** The namespace in the garden that every authenticated user may read. */
export const PUBLIC_NAMESPACE = "gardener-system-public";

/** The ConfigMap that tells gardenlets the version of Gardener's API server. */
export const GARDENER_INFO = { name: "gardener-info", namespace: PUBLIC_NAMESPACE, key: "gardenerAPIServer" } as const;
/** The ConfigMap from which a gardenlet takes the garden's CAs. */
export const PUBLISHED_ROOT_CA = configMapRef(PUBLIC_NAMESPACE, "kube-root-ca.crt");

/** The label by which Gardener finds the namespaces of Projects, and the Secrets that configure a landscape. */
export const GARDEN_ROLE_LABEL = "gardener.cloud/role";
/** The annotation that asks a controller for one operation, such as `renew`. */
export const OPERATION_ANNOTATION = "gardener.cloud/operation";

/** The ClusterRole that lets a new gardenlet request its certificate. */
export const BOOTSTRAPPER_ROLE = "gardener.cloud:system:seed-bootstrapper";

/** Gardener's name in a component descriptor. */
export const GARDENER_COMPONENT = "github.com/gardener/gardener";
/** Where Gardener publishes its images. */
export const IMAGE_REPOSITORY = "europe-docker.pkg.dev/gardener-project/releases/gardener";
