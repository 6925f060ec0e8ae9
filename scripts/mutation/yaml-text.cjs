// Mocha loads the tests through `require`, which the import hook of ../yaml-text.mjs doesn't reach.
const { readFileSync } = require("node:fs");

require.extensions[".yaml"] = (module, file) => {
  module.exports = readFileSync(file, "utf8");
};
