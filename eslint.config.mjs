// Lints the scripts that run inside pages. Run scripts/lint-js.
import { createRequire } from "node:module";

const installed = createRequire(new URL(".venv/eslint/", import.meta.url));

export default [
  installed("@eslint/js").configs.recommended,
  { languageOptions: { globals: installed("globals").browser } },
];
