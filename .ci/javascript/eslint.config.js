import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";

import js from "@eslint/js";
import { importX } from "eslint-plugin-import-x";
import globals from "globals";

// The felt imports the display's modules by their address on the server.
const STATIC = "controller/upcard/display/static";

const asServed = {
  interfaceVersion: 3,
  resolve(address, importer) {
    const path = address.startsWith("/static/")
      ? resolve(address.replace("/static", STATIC))
      : resolve(dirname(importer), address);
    return { found: /^(\.\.?|\/static)\//.test(address) && existsSync(path), path };
  },
};

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    plugins: { "import-x": importX },
    settings: { "import-x/resolver-next": [asServed] },
    rules: {
      "import-x/default": "error",
      "import-x/named": "error",
      "import-x/namespace": "error",
      "import-x/no-unresolved": "error",
    },
  },
];
