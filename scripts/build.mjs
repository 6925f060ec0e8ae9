// Bundles the CLI, and all that it imports, into dist.
import { build } from "esbuild";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { licenceNotices } from "./licence-notices.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");

/** Bundled CommonJS packages call require() for Node's own modules. */
const banner = `import { createRequire as kgcCreateRequire } from "node:module";
const require = kgcCreateRequire(import.meta.url);`;

/** A .yaml file is imported as its text. Its data follows in a comment, which src/rules/config/shipped.ts reads. */
const yamlText = {
  name: "yaml-text",
  setup({ onLoad }) {
    onLoad({ filter: /\.yaml$/ }, ({ path }) => {
      const text = readFileSync(path, "utf8");
      return { loader: "text", contents: `${text}\n#json ${JSON.stringify(parse(text, { merge: true }))}` };
    });
  },
};

/**
 * KubeConfig imports these for its API clients, file loading, proxies and token refreshes, none of which kgc calls.
 * They would add 1 MB to each start, and node-fetch a deprecation warning.
 */
const UNUSED_BY_KUBECONFIG =
  /^(\.\/gen\/index\.js|node-fetch|js-yaml|jsonpath-plus|openid-client|socks-proxy-agent|hpagent)$/;
const leanKubeConfig = {
  name: "lean-kubeconfig",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: UNUSED_BY_KUBECONFIG }, ({ path, importer }) =>
      /@kubernetes[\\/]client-node[\\/]/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "", loader: "empty" }));
  },
};

/** A running kgc loads its chunks late, so a rebuild must never leave dist empty or a file half written. */
function replaceDist(files) {
  mkdirSync(dist, { recursive: true });
  for (const [name, text] of files) {
    const path = join(dist, name);
    if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
    writeFileSync(`${path}.${process.pid}.tmp`, text);
    renameSync(`${path}.${process.pid}.tmp`, path);
  }
  for (const name of readdirSync(dist)) {
    if (!files.has(name) && !name.endsWith(".tmp"))
      rmSync(join(dist, name), { recursive: true, force: true });
  }
}

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["src/cli/main.ts"],
  outdir: dist,
  bundle: true,
  // Keeps each dynamic import in a chunk of its own, so that `kgc --help` loads almost nothing.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Less to parse at each start. Names stay, for stack traces.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  // The package's main file is UMD, whose requires esbuild can't follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  plugins: [yamlText, leanKubeConfig],
  banner: { js: banner },
  metafile: true,
  write: false,
  logLevel: "warning",
}).catch((error) => {
  // esbuild has already printed its own errors.
  if (error.errors) process.exit(1);
  throw error;
});

replaceDist(
  new Map([
    ...outputFiles.map((file) => [basename(file.path), file.text]),
    ["THIRD-PARTY-NOTICES.txt", licenceNotices(root, metafile)],
  ]),
);
