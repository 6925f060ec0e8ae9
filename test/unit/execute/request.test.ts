import { expect, test } from "vitest";
import { JSON_TYPE } from "../../../src/kube/http/messages.ts";
import { type WriteMode, Writer } from "../../../src/kube/writer.ts";

import { SECRET } from "../../simulation/memory/index.ts";
import { permitFor } from "../../support/permits.ts";
import { reply, senderThat } from "../verify/sender.ts";

const PATH = "/api/v1/namespaces/shop/secrets/db";
const OPTIONS = {
  apiVersion: "v1",
  kind: "DeleteOptions",
  preconditions: { uid: "u1", resourceVersion: "7" },
  propagationPolicy: "Background",
};

async function deleteSecret(mode: WriteMode, fields: object = {}, code = 200) {
  const sender = senderThat(() => reply(code, { kind: "Status", status: "Success" }));
  const orphan = { kind: SECRET, namespace: "shop", name: "db", ...OPTIONS.preconditions, ...fields };
  const { status } = await new Writer(sender, mode).delete(permitFor(orphan));
  const sent = sender.sent.map(({ method, path, body }) => [
    method,
    path,
    body?.type,
    JSON.parse(String(body?.bytes)),
  ]);
  return { status, sent };
}

test("a DELETE carries the UID and resourceVersion that were judged, and Background", async () => {
  expect(await deleteSecret("real")).toEqual({
    status: "deleted",
    sent: [["DELETE", PATH, JSON_TYPE, OPTIONS]],
  });
});

test("a server dry run says so in the DELETE's body, where the server looks", async () => {
  expect((await deleteSecret("server-dry-run")).sent).toEqual([
    ["DELETE", `${PATH}?dryRun=All`, JSON_TYPE, { ...OPTIONS, dryRun: ["All"] }],
  ]);
});

test.each([{ uid: "" }, { resourceVersion: "" }, { name: ".." }, { name: "" }])(
  "no DELETE is sent for %j",
  async (fields) => {
    expect(await deleteSecret("real", fields)).toEqual({ status: "failed", sent: [] });
  },
);

test("the writer leaves a retry to the engine, which has the owners to read", async () => {
  expect(await deleteSecret("real", {}, 503)).toMatchObject({
    status: "retry",
    sent: [["DELETE", PATH, JSON_TYPE, OPTIONS]],
  });
});

test("only a PATCH is sent as a JSON patch", async () => {
  const sender = senderThat(() => reply(200, {}));
  await new Writer(sender, "real").patch({ kind: SECRET, namespace: "shop", name: "db" }, []);
  expect(sender.sent).toMatchObject([{ method: "PATCH", body: { type: "application/json-patch+json" } }]);
});
