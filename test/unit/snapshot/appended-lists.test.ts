import { expect, test } from "vitest";
import { parseDocuments } from "../../../src/snapshot/documents.ts";

test("appended Lists share one limit on aliases, which refuses them before the last is parsed", () => {
  const keys = Array.from({ length: 1000 }, (_, index) => `k${index}: 1`).join(", ");
  const aliases = "- *a\n".repeat(2000);
  const list = `apiVersion: v1\nitems:\n- &a {${keys}}\n${aliases}kind: List\nmetadata:\n  resourceVersion: ""\n`;
  const broken = "apiVersion: v1\nitems: *none\n";

  expect(() => parseDocuments(list + broken, "dump.yaml")).toThrow("an alias has no anchor");
  expect(() => parseDocuments(list.repeat(3) + broken, "dump.yaml")).toThrow("aliases stand for more than");
});
