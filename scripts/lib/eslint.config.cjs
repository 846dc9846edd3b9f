const { configs } = require("@eslint/js");

// The type checker knows the browser's names.
module.exports = [configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error", "no-eval": "error" } }];
