import { readFile } from "node:fs/promises";
import { defineConfig, type Plugin } from "vitest/config";
import { skipsArgoCdTests, skipsBrowserTests, skipsClusterTests } from "./test/support/availability.ts";
import { loopbackPool } from "./test/support/loopback-pool.ts";

/** Imports a .yaml file as its text, as the bundle does. */
const yamlText: Plugin = {
  name: "yaml-text",
  enforce: "pre",
  async load(id) {
    return id.endsWith(".yaml") ? `export default ${JSON.stringify(await readFile(id, "utf8"))};` : null;
  },
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: ["test/support/setup-build.ts", "test/support/programs.ts"],
    projects: [
      {
        plugins: [yamlText],
        test: {
          name: "unit",
          include: ["test/{unit,simulation}/**/*.test.ts"],
          testTimeout: 60_000,
          hookTimeout: 300_000,
        },
      },
      {
        plugins: [yamlText],
        test: {
          name: "cluster",
          include: (await skipsClusterTests()) ? [] : ["test/cluster/**/*.test.ts"],
          globalSetup: "test/support/setup-cluster.ts",
          testTimeout: 180_000,
          hookTimeout: 600_000,
        },
      },
      {
        test: {
          name: "argo-cd",
          include: (await skipsArgoCdTests()) ? [] : ["test/argo-cd/**/*.test.ts"],
          globalSetup: "test/support/setup-argo-cd.ts",
          pool: loopbackPool,
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      {
        test: {
          name: "browser",
          include: skipsBrowserTests() ? [] : ["test/browser/**/*.test.ts"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
