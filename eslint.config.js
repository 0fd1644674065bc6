import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.nodeBuiltin } },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // Text from an input must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
