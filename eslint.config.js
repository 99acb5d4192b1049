import js from "@eslint/js";
import ts from "typescript-eslint";

export default ts.config({ ignores: ["build"] }, js.configs.recommended, {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
        eqeqeq: "error",
        "@typescript-eslint/explicit-module-boundary-types": "error",
        "@typescript-eslint/no-confusing-void-expression": [
            "error",
            { ignoreArrowShorthand: true },
        ],
        "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
        // Names from models must stay text.
        "no-restricted-properties": [
            "error",
            ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
        ],
        "no-restricted-syntax": ["error", "JSXAttribute[name.name='dangerouslySetInnerHTML']"],
    },
});
