import { expect, test } from "vitest";
import { LabelSets } from "../../../src/engine/scan/label-sets.ts";
import { parseSelector } from "../../../src/model/selector.ts";
import type { Candidate } from "../../../src/proof/query.ts";

function labelSets() {
  const sets = new LabelSets<Candidate>();
  return {
    add: (namespace: string, name: string, labels?: Record<string, string>, createdAt = 0) =>
      sets.add({ namespace, name, createdAt } as Candidate, labels),
    find: (namespace: string | undefined, text: string) => sets.find(namespace, parseSelector(text))?.name,
  };
}

test("a match needs every requirement on one object, in the namespace asked for", () => {
  const { add, find } = labelSets();
  add("shop", "web", { app: "web", tier: "edge" });
  add("shop", "db", { app: "db", tier: "data" });
  add("shop", "unlabelled");

  expect(find("shop", "app=db,tier=data")).toBe("db");
  expect(find("shop", "app=db,tier=edge")).toBeUndefined();
  expect(find("shop", "!app")).toBe("unlabelled");
  expect(find("other", "app=db")).toBeUndefined();
  expect(find(undefined, "app=db")).toBe("db");
});

test("an object that is added after a search is found by the next, and the oldest stands for its like", () => {
  const { add, find } = labelSets();
  add("shop", "db", { app: "db" });
  expect(find("shop", "app=web")).toBeUndefined();

  add("shop", "middle", { app: "web" }, 2);
  expect(find("shop", "app=web")).toBe("middle");

  add("shop", "oldest", { app: "web" }, 1);
  add("shop", "newest", { app: "web" }, 3);
  expect(find("shop", "app=web")).toBe("oldest");
});
