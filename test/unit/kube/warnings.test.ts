import { expect, test } from "vitest";
import { fault } from "../../support/index.ts";
import { permitFor } from "../../support/permits.ts";
import { fakeServer, ORPHAN, OWNER, SECRET } from "./fixtures.ts";

const WHERE = " (first for DELETE /api/v1/namespaces/shop/configmaps/owner)";

async function toldOf(header: string, code = 200): Promise<string[]> {
  const [server, told] = [await fakeServer(), []];
  const warning = Buffer.from(header).toString("latin1");
  server.on("DELETE", ({ reply }) => reply({ status: code, headers: { warning }, body: Buffer.from("{}") }));
  server.on("GET", fault.answer(404, undefined, { warning: '299 - "v1 ConfigMap is deprecated"' }));
  const { reader, writer } = await server.open({ onWarning: (text) => told.push(text) });
  await reader.get(OWNER);
  await writer("real").delete(permitFor(ORPHAN));
  await writer("real").delete(permitFor(ORPHAN));
  return told;
}

test.each([
  ['299 - "one", 299 - "two, and three"', ["one", "two, and three"]],
  ['299 - "a \\"name\\" in C:\\\\"', ['a "name" in C:\\']],
  ['299 gateway:443 "dated" "Sat, 25 Aug 2012 23:34:45 GMT", 299 - "next"', ["dated", "next"]],
  ['299 - "zoë 李 \u202e\u009b2J\t."', ["zoë 李 \\u{202e}\\x9b2J\\x09."]],
  [`299 - "you sent ${SECRET}"`, ["you sent [credential]"]],
  ['110 - "Response is Stale", 299 - ""', []],
  ['299 - "never closed', []],
])("a write's Warning is told once, as printable text, and a read's is not (%#)", async (header, texts) => {
  expect(await toldOf(header)).toEqual(texts.map((text) => text + WHERE));
});

test("a refused write's Warning is told too", async () => {
  expect(await toldOf('299 - "careful"', 403)).toEqual([`careful${WHERE}`]);
});
