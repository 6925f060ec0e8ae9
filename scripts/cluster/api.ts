import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, type Json, type Reply, send } from "./connection.ts";
import { type KubeObject, uniqueName } from "./objects.ts";

interface Resource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

const MAX_TRIES = 10;

export type AdminApi = ReturnType<typeof adminApi>;

export const versionPath = (apiVersion: string): string =>
  apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;

/** Raw calls that share no code with kgc, so that they can check it. All but `request` throw on a refusal. */
export function adminApi(connection: Connection) {
  const resources = new Map<string, Resource>();

  /** With client-go's patience: the server turns requests away while it replaces a CRD's storage or fills a cache. */
  async function request(method: string, path: string, body?: unknown, headers?: Record<string, string>) {
    for (let tries = 1; ; tries++) {
      const reply = await send(connection, method, path, body, headers);
      const isTurnedAway = reply.retryAfter !== undefined && [429, 503].includes(reply.status);
      if (!isTurnedAway || tries === MAX_TRIES) return reply;
      await sleep(Number(reply.retryAfter) * 1000);
    }
  }

  function bodyOf({ status, body }: Reply, what: string): Json {
    if (status >= 300) throw new Error(`${what}: ${status} ${body?.message ?? body}`);
    return body;
  }
  const call = async (...args: Parameters<typeof request>): Promise<Json> =>
    bodyOf(await request(...args), `${args[0]} ${args[1]}`);

  async function collectionPath(apiVersion: string, kind: string, namespace?: string): Promise<string> {
    const key = `${apiVersion} ${kind}`;
    if (!resources.has(key)) {
      const served: Resource[] = (await call("GET", versionPath(apiVersion))).resources;
      for (const each of served)
        if (!each.name.includes("/")) resources.set(`${apiVersion} ${each.kind}`, each);
    }
    const resource = resources.get(key);
    if (!resource) throw new Error(`${apiVersion} serves no kind ${kind}`);
    const scope = resource.namespaced && namespace ? `/namespaces/${namespace}` : "";
    return `${versionPath(apiVersion)}${scope}/${resource.name}`;
  }

  const collectionOf = ({ apiVersion, kind, metadata }: KubeObject) =>
    collectionPath(apiVersion, kind, metadata.namespace ?? "default");
  const pathOf = async (object: KubeObject): Promise<string> =>
    `${await collectionOf(object)}/${encodeURIComponent(object.metadata.name)}`;
  const create = async (object: KubeObject): Promise<KubeObject> =>
    call("POST", await collectionOf(object), object);

  return {
    request,
    call,
    pathOf,
    create,
    forgetDiscovery: () => resources.clear(),
    get: async (object: KubeObject): Promise<KubeObject> => call("GET", await pathOf(object)),

    /** By name, terminating or not. A 404 about anything but the object throws. */
    async exists(object: KubeObject): Promise<boolean> {
      const path = await pathOf(object);
      const reply = await request("GET", path);
      if (reply.status === 404 && reply.body.details?.name === object.metadata.name) return false;
      return Boolean(bodyOf(reply, `GET ${path}`));
    },

    async list(
      apiVersion: string,
      kind: string,
      { namespace = "", selector = "" } = {},
    ): Promise<KubeObject[]> {
      const path = await collectionPath(apiVersion, kind, namespace);
      const { items } = await call("GET", `${path}?labelSelector=${encodeURIComponent(selector)}`);
      return items.map((item: object) => ({ apiVersion, kind, ...item }));
    },

    /** A merge patch, or a JSON patch if it is an array. */
    async patch(object: KubeObject, patch: object, subresource?: string): Promise<KubeObject> {
      const type = `application/${Array.isArray(patch) ? "json" : "merge"}-patch+json`;
      const path = (await pathOf(object)) + (subresource ? `/${subresource}` : "");
      return call("PATCH", path, patch, { "content-type": type });
    },

    async delete(object: KubeObject, options: object = {}): Promise<void> {
      await call("DELETE", await pathOf(object), { propagationPolicy: "Background", ...options });
    },

    /** Creates a Namespace and returns its name. */
    async namespace(name = uniqueName("test"), metadata: object = {}): Promise<string> {
      await create({ apiVersion: "v1", kind: "Namespace", metadata: { name, ...metadata } });
      return name;
    },

    configMap: (namespace: string, name: string, metadata: object = {}, data?: object) =>
      create({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name, ...metadata }, data }),
    secret: (namespace: string, name: string, metadata: object = {}, stringData?: object) =>
      create({ apiVersion: "v1", kind: "Secret", metadata: { namespace, name, ...metadata }, stringData }),
  };
}
