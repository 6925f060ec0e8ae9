import { expect, test } from "vitest";
import { KGC_BIN, kgc } from "../../support/kgc.ts";
import { listOf, object } from "./fixtures.ts";

test("a dump's duration includes the time that its pipe took", async () => {
  // More blanks than a pipe holds, so the pause starts only once kgc is reading.
  const slowly = `{ printf '%4000000s' ''; sleep 2; cat; } | "$@"`;
  const { report } = await kgc("sweep --dry-run --only owner-refs -o json --from -", {
    command: ["sh", "-c", slowly, "sh", process.execPath, KGC_BIN],
    input: JSON.stringify(listOf("", object("Secret", "shop/db"))),
  });
  expect(report.durationSeconds).toBeGreaterThanOrEqual(2);
});
