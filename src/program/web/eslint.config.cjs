// Run by scripts/lint, which says where eslint's packages are. tsc finds the undefined names.
const {configs} = require("@eslint/js");

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

module.exports = [{
  files: ["*/*.js"],
  rules: {
    ...configs.recommended.rules,
    "no-undef": "off",
    "no-unused-vars": ["error", {ignoreRestSiblings: true}],
    "eqeqeq": "error",
    "no-eval": "error",
    "no-implied-eval": "error",
    "no-new-func": "error",
    "no-var": "error",
    "prefer-const": "error",
    "no-restricted-properties": [
      "error", ...MARKUP.map(property => ({property, message: "Users' text must stay text."})),
    ],
  },
}];
