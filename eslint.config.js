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

const layerRules = Object.entries(layers).map(([layer, allowed]) => {
  const banned = [...Object.keys(layers), "cli"].filter(
    (other) => other !== layer && !allowed.includes(other),
  );
  const message = `src/${layer} may import only: ${allowed.join(", ") || "itself"}.`;
  return {
    files: [`src/${layer}/**`],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ regex: `^(\\.\\./)+(${banned.join("|")})/`, message }] },
      ],
    },
  };
});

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
  layerRules,
);
