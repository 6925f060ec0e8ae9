import { readFileSync } from "node:fs";

/** Of the writer, only the DELETE. */
function linesOfDelete(file) {
  const lines = readFileSync(file, "utf8").split("\n");
  const [patch, request] = ["async patch(", "private request("].map((start) => {
    const index = lines.findIndex((line) => line.includes(start));
    if (index < 0) throw new Error(`${file} has no "${start}". Mend the ranges in ${import.meta.url}.`);
    return index;
  });
  return [`${file}:1-${patch}`, `${file}:${request + 1}-${lines.length}`];
}

// Inherited by the test runner, where it makes "vitest" mean ./vitest.mjs.
process.env.TSX_TSCONFIG_PATH = "scripts/mutation/tsconfig.json";

export default {
  mutate: [
    "src/{proof,link,read}/*.ts",
    "src/rules/cel/words.ts",
    "src/engine/{scan,verify}/*.ts",
    "src/kube/{get,status}.ts",
    "src/decide/*.ts",
    "src/engine/plan/{surroundings,blind-spots,chains,namespaces,ownerless,ordering,dependents,dependents-by-owner}.ts",
    "src/engine/plan/{along,departures,member-owners,remnants,removal,stages,unfinalized,unreadable-kinds,user-listings,users,volumes}.ts",
    "src/engine/execute/{delete,recheck,refresh,execute}.ts",
    ...linesOfDelete("src/kube/writer.ts"),
  ],
  plugins: ["@stryker-mutator/mocha-runner", "./scripts/mutation/wording.mjs"],
  ignorers: ["wording"],
  testRunner: "mocha",
  testRunnerNodeArgs: ["--import=tsx", "--require=./scripts/mutation/yaml-text.cjs"],
  mochaOptions: {
    spec: [
      "test/unit/{proof,link,read,scan,verify,decide,execute}/*.test.ts",
      "test/simulation/delete.test.ts",
    ],
  },
  coverageAnalysis: "perTest",
  // A time-out counts as a kill, so a busy machine must not cause one.
  timeoutMS: 30_000,
  thresholds: { break: 93 },
  disableTypeChecks: false,
  ignorePatterns: ["/*", "!/package.json", "!/tsconfig.json", "!/src", "!/test", "!/scripts"],
  reporters: ["progress", "clear-text", "html", "json"],
  clearTextReporter: { reportTests: false, reportMutants: false },
};
