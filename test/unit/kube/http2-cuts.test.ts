import { createSecureServer } from "node:http2";
import { expect, test } from "vitest";
import { writeKubeconfig } from "../../../scripts/cluster/connection.ts";
import { loopbackCertificate, tempDir } from "../../support/index.ts";
import { permitFor } from "../../support/permits.ts";
import {
  CONFIG_MAP as CONFIG_MAPS,
  MemoryCluster,
  SECRET as SECRETS,
} from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, run } from "../verify/fixtures.ts";
import { answerWithOwner, CONFIG_MAP, listen, open, ORPHAN, OWNER, SECRET } from "./fixtures.ts";

async function serve(handler, options = {}) {
  const { cert, key } = await loopbackCertificate(tempDir());
  const server = createSecureServer({ cert, key, allowHTTP1: true }, handler);
  const upstream = { server: `https://127.0.0.1:${await listen(server)}`, ca: cert, token: SECRET };
  return open({ kubeconfig: writeKubeconfig(tempDir(), upstream), ...options });
}

const TYPE = { "x-kubernetes-group-version-kind": [{ group: "", version: "v1", kind: "ConfigMap" }] };
const DOCUMENT = JSON.stringify({ components: { schemas: { ConfigMap: TYPE } } });

test.each([
  ["HTTP/1.1", { DISABLE_HTTP2: "1" }, (response) => response.destroy()],
  ["HTTP/2, by a reset with NO_ERROR", {}, (response) => response.stream.destroy()],
  ["HTTP/2, by a GOAWAY and a close", {}, (response) => response.stream.session.destroy()],
])("a schema that is cut short once over %s is not taken for no schema", async (_how, env, cut) => {
  let requests = 0;
  const { reader } = await serve(
    (_request, response) => {
      response.writeHead(200, { "content-type": "application/json", "content-length": DOCUMENT.length });
      if (++requests > 1) response.end(DOCUMENT);
      else response.write(DOCUMENT.slice(0, 20), () => setTimeout(cut, 30, response));
    },
    { env },
  );
  expect(await reader.schema!(CONFIG_MAP)).toMatchObject({ root: TYPE });
});

test("a schema that a gateway passes on in part, as a whole reply, is a failed read", async () => {
  const { reader } = await serve((_request, response) => response.end(DOCUMENT.slice(0, 20)));
  expect(await reader.schema!(CONFIG_MAP)).toContain("the reply is not JSON");
});

test("reads and writes impersonate the same user", async () => {
  const seen = [];
  const { reader, writer } = await serve(
    (request, response) => {
      const raw = request.rawHeaders;
      seen.push(
        raw.flatMap((name, at) =>
          /^(impersonate|authoriz)/i.test(name) ? `${name.toLowerCase()}=${raw[at + 1]}` : [],
        ),
      );
      answerWithOwner(request, response);
    },
    { as: " zoë日本 ", asGroups: ["a,b", "ü"], asUid: "7" },
  );
  await reader.get(OWNER);
  await writer("real").delete(permitFor(ORPHAN));
  expect(seen[0]).toEqual(seen[1]);
});

test.each([
  ["HTTP/1.1", { DISABLE_HTTP2: "1" }, (response) => response.destroy()],
  ["HTTP/2", {}, (response) => response.stream.destroy()],
])("a misspelt field deletes nothing where its schema is cut short once over %s", async (_how, env, cut) => {
  const configMap = {
    ...TYPE,
    type: "object",
    properties: { spec: { type: "object", properties: { login: {} } } },
  };
  const document = JSON.stringify({ components: { schemas: { configMap } } });
  let requests = 0;
  const { reader } = await serve(
    (_request, response) => {
      response.writeHead(200, { "content-type": "application/json" });
      if (++requests > 1) response.end(document);
      else response.write(document.slice(0, 20), () => setTimeout(cut, 30, response));
    },
    { env },
  );
  // The memory cluster's clock doesn't wait for a socket.
  const schema = await reader.schema!(CONFIG_MAP);
  const cluster = new MemoryCluster();
  const wanted = cluster.add(SECRETS, "db", OF_WEB);
  cluster.add(CONFIG_MAPS, "claimant", { spec: { login: "db" } });
  const claimedBy = { kind: "ConfigMap", names: { field: "spec.credentials.name" } };
  const rule = byApp({ owner: undefined, claimedBy, dependents: { kinds: ["Secret"], selector: "app" } });
  const { fate } = await run(cluster, {
    rules: [rule],
    reader: () => ({ schema: () => Promise.resolve(schema) }),
  });
  expect(fate(wanted)).toMatch(/rule-error/);
});
