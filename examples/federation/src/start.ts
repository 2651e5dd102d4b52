// Starts Feedline, the application's subgraph and the gateway, and stops them together.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { application } from "./application.ts";
import { call } from "./call.ts";
import { createGateway } from "./gateway.ts";
import { changes } from "./sample.ts";
import { secret, sign } from "./tokens.ts";

const folder = mkdtempSync(join(tmpdir(), "feedline-federation-"));
chmodSync(folder, 0o755); // Under root, PostgreSQL runs as another user.

const bin = process.env.FEEDLINE_BIN ?? fileURLToPath(new URL("../../../bin/feedline", import.meta.url));
const feedline = spawn(bin, ["serve"], {
  stdio: ["ignore", "pipe", "inherit"],
  env: {
    ...process.env,
    FEEDLINE_SUBGRAPH_PREFIX: "Feed",
    FEEDLINE_JWT_SECRET: secret,
    FEEDLINE_TRUSTED_PROXIES: "127.0.0.1", // the gateway
    FEEDLINE_ADDR: "127.0.0.1:0",
    // The sample data goes into a private database, whatever the environment names.
    DATABASE_URL: "",
    REDIS_URL: "",
    FEEDLINE_DATA_DIR: join(folder, "data"),
    FEEDLINE_DEMO: "off",
  },
});
const stop = () => feedline.kill();
process.on("SIGINT", stop).on("SIGTERM", stop);
feedline.on("error", (error) => console.error(`${error.message}; run make build, or set FEEDLINE_BIN.`));
feedline.on("close", (status) => {
  rmSync(folder, { recursive: true, force: true });
  process.exit(process.exitCode ?? status ?? 1);
});

/** Waits for Feedline's greeting, and returns the subgraph's URL from it. */
const feedlineURL = () =>
  new Promise<string>((resolve) => {
    createInterface(feedline.stdout).on("line", (line) => {
      const url = /http:\S+\/subgraph/.exec(line)?.[0];
      if (url) resolve(url);
    });
  });

async function listen(handler: (...args: Parameters<RequestListener>) => unknown, port: number) {
  const server = createServer(handler).listen(port, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/graphql`;
}

/** Tells Feedline of the sample data. examples/backend shows how to keep it in step with a real database. */
async function sync(url: string) {
  const { feedSync } = await call<{ feedSync: { error: { message: string } | null }[] }>(
    url,
    "mutation ($changes: [FeedChange!]!) { feedSync(changes: $changes) { error { message } } }",
    { changes },
    await sign({ scope: "feedline:service" }),
  );
  for (const { error } of feedSync) if (error) throw new Error(error.message);
}

try {
  const subgraphs = { feedline: await feedlineURL(), application: await listen(application, 0) };
  await sync(subgraphs.feedline);
  const gateway = await listen(await createGateway(subgraphs), Number(process.env.GATEWAY_PORT ?? 4000));
  console.log(`The gateway is ready at ${gateway}, with generated sample data. To be Sample user 1:`);
  console.log(`  TOKEN=${await sign({ sub: "u1" })}`);
} catch (error) {
  console.error(error);
  process.exitCode = 1;
  stop();
}
