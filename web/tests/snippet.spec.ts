import { expect } from "@playwright/test";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import ts from "typescript";
import { test } from "./support/browser";
import { origin, run, User } from "./support/feedline";

const children: ChildProcess[] = [];

async function stop(child: ChildProcess) {
  if (child.kill("SIGTERM")) await once(child, "exit");
}

test.afterEach(() => Promise.all(children.splice(0).map(stop)));

/** Runs the snippet under "Subscribe" in docs/clients.md, and gives the lines that it prints. */
async function runSnippet(address: string, token: string, startCursor: string | null) {
  const page = await readFile(new URL("../../docs/clients.md", import.meta.url), "utf8");
  const snippet = /## Subscribe\s+```ts\n(.*?)```/s.exec(page)?.[1] ?? "";
  const program = `
    globalThis.WebSocket ??= (await import("ws")).WebSocket;
    const { token, startCursor } = ${JSON.stringify({ token, startCursor })};
    ${snippet.replace("127.0.0.1:8080", address)}`;
  const code = ts.transpile(program, { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ESNext });
  const child = spawn(process.execPath, ["--input-type=module", "--eval", code], {
    cwd: import.meta.dirname,
  });
  children.push(child);
  const printed = { lines: [] as string[], errors: "" };
  createInterface(child.stdout).on("line", (line) => printed.lines.push(line));
  child.stderr.on("data", (chunk: Buffer) => (printed.errors += chunk.toString()));
  return { child, printed };
}

test("the docs' websocket snippet outlives a restart, and resumes after its latest entry", async ({
  ownServer,
}) => {
  const [reader, author] = await Promise.all([User.create("Reader"), User.create("Author")]);
  await reader.follow(author);
  await author.publish("Seen");
  const { feed } = await run<{ feed: { pageInfo: { startCursor: string } } }>(
    "{ feed { pageInfo { startCursor } } }",
    {},
    reader.token,
  );
  const { host, port } = new URL(ownServer.origin);
  await ownServer.start();
  const { printed } = await runSnippet(host, reader.token, feed.pageInfo.startCursor);
  const before = await author.publish("Before");
  await expect.poll(() => printed).toEqual({ lines: [before.id], errors: "" });

  await ownServer.stop();
  const missed = await author.publish("Missed");
  // The server stays away until the client has tried it once.
  const refusing = createServer((socket) => socket.destroy()).listen(Number(port), "127.0.0.1");
  await once(refusing, "connection");
  await once(refusing.close(), "close");
  await ownServer.start();
  await expect.poll(() => printed).toEqual({ lines: [before.id, missed.id], errors: "" });

  const live = await author.publish("Live");
  await expect.poll(() => printed).toEqual({ lines: [before.id, missed.id, live.id], errors: "" });
});

test("the docs' websocket snippet gives up on a bad token", async () => {
  const { child, printed } = await runSnippet(new URL(origin).host, "not-a-token", null);
  await once(child, "close");
  expect(printed.errors).toContain("UNAUTHENTICATED");
});
