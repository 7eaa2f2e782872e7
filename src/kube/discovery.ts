import type { V1APIResource } from "@kubernetes/client-node";
import type { ObjectType, Resource } from "./kinds.ts";

/** Returns the resources of one API group version, or undefined if the server does not serve it. */
export type LookUp = (apiVersion: string) => Promise<V1APIResource[] | undefined>;

/** Caches one server's API discovery. A missing kind is looked up again, because the run may have created its CRD. */
export class Discovery {
  readonly #found = new Map<string, V1APIResource[]>();
  readonly #asking = new Map<string, Promise<unknown>>();

  async resourceOf(type: ObjectType, lookUp: LookUp): Promise<Resource | undefined> {
    const { apiVersion } = type;
    if (!this.#known(type) && !this.#asking.has(apiVersion)) {
      const asking = lookUp(apiVersion).then((resources = []) => this.#found.set(apiVersion, resources));
      this.#asking.set(
        apiVersion,
        asking.finally(() => this.#asking.delete(apiVersion)),
      );
    }
    await this.#asking.get(apiVersion);
    return this.#known(type);
  }

  #known({ apiVersion, kind }: ObjectType): Resource | undefined {
    // A subresource, such as `seeds/status`, has the same kind.
    const found = this.#found.get(apiVersion)?.find((one) => one.kind === kind && !one.name.includes("/"));
    return found && { plural: found.name, namespaced: found.namespaced };
  }
}
