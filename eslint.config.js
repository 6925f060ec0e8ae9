import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

/** Each folder of src, and the other folders that it may import. */
const layers = {
  model: [],
  proof: ["model"],
  ports: ["model", "proof"],
  rules: ["model"],
  link: ["model", "proof", "rules"],
  read: ["model", "proof", "ports", "rules", "link"],
  decide: ["model", "rules"],
  engine: ["model", "proof", "ports", "rules", "link", "read", "decide"],
  kube: ["model", "proof", "ports"],
  snapshot: ["model", "ports"],
  external: ["model", "proof", "ports"],
  backup: ["model", "ports"],
  adapters: ["model", "rules"],
  rbac: ["model", "proof", "rules", "link", "read"],
  report: ["model"],
};

/** Each library that does one job for all of src, and the files that may import it. */
const plumbing = [
  { regex: "^yaml(/|$)", home: "src/model/yaml/**", message: "Read and write YAML through src/model/yaml." },
  { regex: "^js-yaml$", home: "src/snapshot/documents.ts", message: "js-yaml is for dumps alone." },
  { regex: "^(node:)?child_process$", message: "Run a program with execa." },
];

function layerPattern(layer) {
  const allowed = layers[layer];
  const banned = [...Object.keys(layers), "cli"].filter(
    (other) => other !== layer && !allowed.includes(other),
  );
  const message = `src/${layer} may import only: ${allowed.join(", ") || "itself"}.`;
  return { regex: `^(\\.\\./)+(${banned.join("|")})/`, message };
}

function restrictImports(files) {
  const layer = files.split("/")[1];
  const patterns = plumbing
    .filter(({ home }) => home !== files)
    .map(({ regex, message }) => ({ regex, message }));
  if (layer in layers) patterns.push(layerPattern(layer));
  return { files: [files], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

// A later entry replaces the patterns of an earlier one.
const importRules = [
  "src/**/*.ts",
  ...Object.keys(layers).map((layer) => `src/${layer}/**`),
  ...plumbing.flatMap(({ home }) => home ?? []),
].map(restrictImports);

const absence = {
  selector: "ObjectExpression > Property[key.name='state'][value.value='absent']",
  message: "Only src/proof/prove.ts may make an absence.",
};
const permit = {
  selector: "MemberExpression[object.name='Permit'][property.name='grant']",
  message: "Only src/engine/execute/recheck.ts may grant a permit.",
};
const lazyPackage = {
  selector: "ImportExpression[source.value=/^[^.]/]",
  message: "In the bundle a CommonJS package then has no named exports. Import a file that re-exports it.",
};
const restrictSyntax = (...banned) => ({ "no-restricted-syntax": ["error", lazyPackage, ...banned] });

export default defineConfig(
  { ignores: ["dist", "node_modules", ".stryker-tmp", "reports"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs,cjs}"], rules: { "no-undef": "off" } },
  { files: ["**/*.ts"], ignores: ["src/**"], extends: [tseslint.configs.recommended] },
  {
    files: ["src/**/*.ts"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ["src/**/*.ts"], rules: restrictSyntax(absence, permit) },
  { files: ["src/proof/prove.ts"], rules: restrictSyntax(permit) },
  { files: ["src/engine/execute/recheck.ts"], rules: restrictSyntax(absence) },
  importRules,
);
