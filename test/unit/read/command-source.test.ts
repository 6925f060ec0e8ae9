import { expect, test } from "vitest";
import { parseListReply } from "../../../src/external/replies.ts";
import { ITEM_KIND } from "../../../src/model/source.ts";
import { meansItem } from "../../../src/proof/items.ts";
import { ANY, exactly } from "../../../src/proof/names.ts";
import { commandSource } from "../../../src/read/owner-source.ts";

async function listing(reply, labelSelector?) {
  const external = { list: async () => parseListReply(Buffer.from(JSON.stringify(reply))) };
  const source = commandSource({ name: "store", adapter: { command: ["x"] }, pin: "main" }, external);
  const result = await source.list({ kind: ITEM_KIND, detail: "metadata", labelSelector }, () => undefined);
  return result.why ?? result.status;
}

const MAIN = { id: "main", labels: { slug: "main" } };

test.each([
  [{ items: [MAIN] }, "slug=x", "complete"],
  [{ items: [{ id: "main" }] }, "slug=x", "complete"],
  [{ items: [MAIN], complete: false }, undefined, "complete"],
  [{ items: [MAIN], complete: false }, "slug=x", "must find the owner by name"],
  [{ items: [{ id: "other" }] }, undefined, 'lacks its anchor "main"'],
  [{ items: [MAIN] }, "branch=x", "no item has the label branch, only slug"],
])("the listing %j, searched for %s: %s", async (reply, selector, outcome) => {
  expect(await listing(reply, selector)).toContain(outcome);
});

const LONG = "dependabot-npm-and-yarn-packages-web";

test.each([
  [`${LONG}-lodash`, "yes"],
  [`${LONG}_Lodash`, "maybe"],
  [LONG, "maybe"],
  [`${LONG}-3f9a1c2e`, "maybe"],
  ["dependabot", "no"],
])("the slug %s means a live one: %s", (slug, meant) => {
  expect(meansItem({ name: ANY, labels: { slug } }, { name: "x", labels: { slug: `${LONG}-lodash` } })).toBe(
    meant,
  );
});

test.each([
  ["fix/Café", "yes"],
  ["fix/café", "maybe"],
  ["fix/Cafe\u0301", "maybe"],
  ["fix-caf", "maybe"],
  ["fix_Café", "maybe"],
  ["fix/Cafè", "no"],
  ["fix", "no"],
  ["Café", "no"],
])("the name %j means the item fix/Café: %s", (name, meant) => {
  expect(meansItem({ name: exactly(name) }, { name: "fix/Café", labels: { slug: "fix-caf" } })).toBe(meant);
});
