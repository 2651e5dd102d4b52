import { expect, test } from "@playwright/test";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { runInThisContext } from "node:vm";
import { Webhook } from "standardwebhooks";
import { feedline } from "./support/feedline";
import { freeAddress, serve } from "./support/serve";

const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

type Verify = (library: typeof Webhook, secret: string, rawBody: string, request: object) => unknown;

/** Returns the snippet of docs/events.md that verifies a webhook, as a function. */
async function documentedVerify() {
  const page = await readFile(new URL("../../docs/events.md", import.meta.url), "utf8");
  const snippet = /```js\n(.*?)```/s.exec(page)?.[1] ?? "";
  return runInThisContext(`(Webhook, secret, rawBody, request) => { ${snippet}; return type; }`) as Verify;
}

test("the standardwebhooks library verifies a webhook and its retry, with either secret", async () => {
  const received: { body: string; headers: Record<string, string> }[] = [];
  const endpoint = createServer((request, response) => {
    void text(request).then((body) => {
      received.push({ body, headers: request.headers as Record<string, string> });
      response.writeHead(received.length === 1 ? 503 : 204).end();
    });
  }).listen(0, "127.0.0.1");
  await once(endpoint, "listening");

  // A database has one endpoint, so this test has a database of its own.
  const folder = await mkdtemp(join(tmpdir(), "feedline-webhooks-"));
  await chmod(folder, 0o755); // Under root, PostgreSQL runs as another user.
  const dataDir = `--data-dir=${join(folder, "data")}`;
  const [address, secrets, externalId] = [await freeAddress(), [newSecret(), newSecret()], 'Zoë "<&>" 李'];
  let stop;
  try {
    stop = await serve(
      process.env.FEEDLINE_BIN ?? "",
      address,
      dataDir,
      "--demo=off",
      `--webhook-url=http://127.0.0.1:${(endpoint.address() as AddressInfo).port}/feedline`,
      `--webhook-secret=${secrets.join(",")}`,
    );
    await fetch(`http://${address}/graphql`, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        Authorization: `Bearer ${await feedline("token", dataDir, externalId)}`,
      },
      body: JSON.stringify({ query: "{ viewer { id } }" }),
    });
    await expect.poll(() => received.length).toBe(2);
  } finally {
    await stop?.();
    endpoint.close();
    await rm(folder, { recursive: true, force: true });
  }

  const verify = await documentedVerify();
  for (const { body, headers } of received) {
    for (const secret of secrets) {
      for (const request of [{ headers }, { headers: new Headers(headers) }]) {
        expect(verify(Webhook, secret, body, request)).toBe("USER_CREATED");
        expect(() => verify(Webhook, newSecret(), body, request)).toThrow("signature");
      }
      const webhook = new Webhook(secret);
      expect(webhook.verify(body, headers)).toMatchObject({
        type: "USER_CREATED",
        data: { id: received[0]?.headers["webhook-id"], subject: { type: "User", externalId } },
      });
      expect(() => webhook.verify(body.replace("CREATED", "DELETED"), headers)).toThrow();
    }
    expect(() => new Webhook(newSecret()).verify(body, headers)).toThrow();
  }
});
