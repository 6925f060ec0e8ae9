import { setTimeout as sleep } from "node:timers/promises";
import { type AdminApi, versionPath } from "./api.ts";
import type { Json } from "./connection.ts";
import { type KubeObject, named } from "./objects.ts";
import { realCrd } from "./real-crds.ts";
import { waitFor } from "./wait.ts";

export interface CrdOptions {
  /** Default: the lower-case kind, made plural as English mostly does. */
  readonly plural?: string;
  readonly scope?: "Namespaced" | "Cluster";
  /** Further served versions. */
  readonly alsoServes?: readonly string[];
  /** Gives it a status subresource. */
  readonly status?: boolean;
}

export interface Crd {
  readonly apiVersion: string;
  readonly kind: string;
  readonly group: string;
  readonly plural: string;
  readonly definition: KubeObject;
  /** Creates one of this kind. */
  create(metadata: object, fields?: object): Promise<KubeObject>;
}

const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

const pluralOf = (kind: string): string =>
  `${kind
    .toLowerCase()
    .replace(/([^aeiou])y$/, "$1ie")
    .replace(/(s|x|ch|sh)$/, "$1e")}s`;

function minimalCrd(group: string, version: string, kind: string, options: CrdOptions): KubeObject {
  const { plural = pluralOf(kind), scope = "Namespaced", alsoServes = [] } = options;
  const versions = [version, ...alsoServes].map((name) => ({
    name,
    served: true,
    storage: name === version,
    schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
    subresources: options.status ? { status: {} } : undefined,
  }));
  const definition = named("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.${group}`);
  // The server refuses a CRD under k8s.io without it.
  if (group.endsWith(".k8s.io"))
    definition.metadata.annotations = { "api-approved.kubernetes.io": "unapproved" };
  return {
    ...definition,
    spec: { group, scope, names: { kind, plural }, versions },
  };
}

export function crdApi(api: AdminApi) {
  /** Whether each view of the kind has it. The server updates them one by one. */
  async function sightings({ spec }: KubeObject): Promise<boolean[]> {
    const { group, names } = spec;
    const root = await api.call("GET", "/apis", undefined, { accept: AGGREGATED });
    const seen: boolean[] = [];
    for (const { name: version } of spec.versions.filter((each: Json) => each.served)) {
      const path = versionPath(`${group}/${version}`);
      const { body } = await api.request("GET", path);
      const listed = body.resources?.some((each: Json) => each.name === names.plural) ?? false;
      const entry = (root.items ?? root.groups)
        .find((each: Json) => (each.metadata ?? each).name === group)
        ?.versions.find((each: Json) => each.version === version);
      // Without aggregated discovery the root names only versions, which other kinds may keep alive.
      const inRoot = root.items
        ? entry?.resources?.some((each: Json) => each.resource === names.plural)
        : entry && (listed || !body.resources?.length);
      const answers = (await api.request("GET", `${path}/${names.plural}?limit=1`)).status !== 404;
      seen.push(listed, Boolean(inRoot), answers);
    }
    return seen;
  }

  /** An old server can't compile the newer CEL in some real CRDs' validation rules. */
  async function define(definition: KubeObject): Promise<KubeObject> {
    const RULES = "x-kubernetes-validations";
    try {
      return await api.create(definition);
    } catch (error) {
      if (!String(error).includes(RULES)) throw error;
      return api.create(
        JSON.parse(JSON.stringify(definition, (key, value) => (key === RULES ? undefined : value))),
      );
    }
  }

  return {
    /** Installs the real CRD of this kind where there is one, else a minimal one, and waits until it is served. */
    async crd(apiVersion: string, kind: string, options: CrdOptions = {}): Promise<Crd> {
      const [group = "", version = ""] = apiVersion.split("/");
      const definition = await define(
        realCrd(group, version, kind) ?? minimalCrd(group, version, kind, options),
      );
      await waitFor(`${kind} to be served`, async () => (await sightings(definition)).every(Boolean));
      api.forgetDiscovery();
      const create: Crd["create"] = (metadata, fields) =>
        api.create({ apiVersion, kind, metadata, ...fields });
      return { apiVersion, kind, group, plural: definition.spec.names.plural, definition, create };
    },

    /** Replaces a new CRD's storage within the two seconds for which the server holds a create of its kind. */
    async changeCrdSoon({ definition }: Crd): Promise<void> {
      await sleep(200);
      await api.patch(definition, { spec: { names: { categories: ["changed"] } } });
    },

    /** Deletes a CRD and waits until discovery has lost it. */
    async removeCrd({ definition, kind }: Crd): Promise<void> {
      await api.delete(definition);
      const isGone = async () =>
        !(await api.exists(definition)) && !(await sightings(definition)).some(Boolean);
      await waitFor(`${kind} to be gone`, isGone);
    },
  };
}
