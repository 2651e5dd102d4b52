import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// A build of its own, with every file under /playground/, so that it works with the app turned off.
export default defineConfig({
  base: "/playground/",
  plugins: [react()],
  build: {
    outDir: "../dist/playground",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1200,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
