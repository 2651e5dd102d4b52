import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { freeAddress, serve } from "./serve";

/** Starts FEEDLINE_BIN on a private stack with the demo, and gives the function that stops it. */
export default async function startServer() {
  if (!process.env.FEEDLINE_BIN)
    throw new Error("Set FEEDLINE_BIN to a feedline built after `npm run build`.");
  const bin = resolve(process.env.FEEDLINE_BIN);
  const folder = await mkdtemp(join(process.env.TEST_TMPDIR ?? tmpdir(), "feedline-web-"));
  await chmod(folder, 0o755); // Under root, PostgreSQL runs as another user.
  const address = await freeAddress();

  // The workers inherit this. The developer's own settings must not reach the server, least of all a database.
  for (const name of Object.keys(process.env)) {
    if (/^(FEEDLINE_.*|OTEL_.*|DATABASE_URL|REDIS_URL|PORT)$/.test(name))
      Reflect.deleteProperty(process.env, name);
  }
  Object.assign(process.env, {
    FEEDLINE_BIN: bin,
    FEEDLINE_ADDR: address,
    FEEDLINE_DATA_DIR: join(folder, "data"),
    FEEDLINE_RATE_LIMIT: "off",
    FEEDLINE_TEST_URL: `http://${address}`,
  });

  const clearUp = () => rm(folder, { recursive: true, force: true });
  try {
    const stop = await serve(bin, address);
    return () => stop().then(clearUp);
  } catch (error) {
    await clearUp();
    throw error;
  }
}
