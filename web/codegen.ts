import type { CodegenConfig } from "@graphql-codegen/cli";
import { scalars } from "./scalars";

const config: CodegenConfig = {
  // In your own project: a file written by `feedline schema`, or the server's URL.
  schema: "../schema.graphqls",
  documents: ["app/**/*.{ts,tsx}", "!app/generated/**"],
  generates: {
    "app/generated/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: {
        scalars,
        strictScalars: true,
        useTypeImports: true,
        // Apollo Client adds __typename to every selection but the root.
        nonOptionalTypename: true,
        skipTypeNameForRoot: true,
      },
    },
    "app/generated/possibleTypes.ts": { plugins: ["fragment-matcher"] },
  },
};

export default config;
