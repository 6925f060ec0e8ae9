import { expect, test } from "vitest";
import { parseSelector, selects } from "../../../src/model/selector.ts";
import { listOf, object, opened } from "./fixtures.ts";

const VALUES = [undefined, "", "1", "7", "web"];
const SECRETS = ["shop", "mail"].flatMap((namespace) =>
  VALUES.flatMap((a, i) =>
    VALUES.map((b, j) => object("Secret", `${namespace}/s${i}${j}`, { labels: { a, b } })),
  ),
);
const TERMS = [
  "K",
  "!K",
  "K=",
  "K=web",
  "K=none",
  "K!=web",
  "K in (web,1,web)",
  "K notin (1,7)",
  "K>1",
  "K<7",
];

test("a dump answers each selector, namespace and name as a walk over its objects would, in their order", async () => {
  const dump = await opened(Buffer.from(JSON.stringify(listOf("", ...SECRETS))));
  const selectors = TERMS.flatMap((a) => TERMS.map((b) => `${a.replace("K", "a")},${b.replace("K", "b")}`));
  const places = [
    {},
    { namespace: "mail" },
    { name: "s34" },
    { namespace: "shop", name: "s42" },
    { name: "x" },
  ];
  for (const labelSelector of [...selectors, "constructor", "a,a=7"]) {
    for (const place of places) {
      const expected = SECRETS.map(({ metadata }) => metadata)
        .filter((metadata) => Object.entries(place).every(([field, value]) => metadata[field] === value))
        .filter(({ labels }) => selects(parseSelector(labelSelector), labels));
      expect(await dump.list("Secret", { labelSelector, ...place })).toMatchObject({
        status: "complete",
        names: expected.map(({ name }) => name),
      });
    }
  }
});
