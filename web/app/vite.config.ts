import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../dist/app",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 900,
  },
  server: {
    proxy: { "/graphql": { target: `http://${process.env.FEEDLINE_ADDR ?? "127.0.0.1:8080"}`, ws: true } },
  },
});
