import { expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bearer, feedline, type Reply } from "./feedline";
import { freeAddress, serve } from "./serve";

const example = fileURLToPath(new URL("../../../examples/backend", import.meta.url));

/** examples/backend, and a Feedline of its own on an empty database. */
export class Site {
  log = "";
  stopFeedline = () => Promise.resolve();
  private stopBackend = () => Promise.resolve();
  private serviceToken = "";
  private readonly jwtSecret = randomBytes(32).toString("hex");
  private readonly webhookKey = randomBytes(32);

  private constructor(
    private readonly folder: string,
    private readonly feedlineAddress: string,
    private readonly backendAddress: string,
  ) {}

  static async create() {
    const folder = await mkdtemp(join(tmpdir(), "feedline-backend-"));
    await chmod(folder, 0o755); // Under root, PostgreSQL runs as another user.
    const [feedlineAddress, backendAddress] = await Promise.all([freeAddress(), freeAddress()]);
    return new Site(folder, feedlineAddress, backendAddress);
  }

  private get webhookSecret() {
    return `whsec_${this.webhookKey.toString("base64")}`;
  }

  async start() {
    const server = this.node("src/server.ts");
    const closed = once(server, "close");
    this.stopBackend = async () => {
      server.kill();
      await closed;
    };
    await this.startFeedline();
    this.serviceToken = await feedline("token", "--service", "--jwt-secret", this.jwtSecret);
    await this.whenLogged("Listening");
  }

  async startFeedline() {
    this.stopFeedline = await serve(
      process.env.FEEDLINE_BIN ?? "",
      this.feedlineAddress,
      `--data-dir=${join(this.folder, "feedline")}`,
      `--jwt-secret=${this.jwtSecret}`,
      `--webhook-url=http://${this.backendAddress}/webhooks`,
      `--webhook-secret=${this.webhookSecret}`,
      "--webhook-kinds=NOTIFIED",
      "--service-only=profiles,posts,follows,likes",
      "--demo=off",
    );
  }

  async close() {
    await Promise.all([this.stopBackend(), this.stopFeedline()]);
    await rm(this.folder, { recursive: true, force: true });
  }

  private node(...args: string[]) {
    const child = spawn(process.execPath, ["--import", "tsx", ...args], {
      cwd: example,
      env: {
        ...process.env,
        BACKEND_DB: join(this.folder, "backend.db"),
        BACKEND_PORT: this.backendAddress.split(":")[1],
        FEEDLINE_URL: `http://${this.feedlineAddress}/graphql`,
        FEEDLINE_DATA_DIR: join(this.folder, "feedline"),
        FEEDLINE_JWT_SECRET: this.jwtSecret,
        FEEDLINE_WEBHOOK_SECRET: this.webhookSecret,
        FEEDLINE_WEBHOOK_URL: `http://${this.backendAddress}/webhooks`,
      },
    });
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (chunk: Buffer) => (this.log += chunk.toString()));
    return child;
  }

  whenLogged(text: string) {
    return expect.poll(() => this.log, { intervals: [10] }).toContain(text);
  }

  async migrate(command: string, snapshot: string) {
    const child = this.node("src/migrate.ts", command, join(this.folder, snapshot));
    expect(await once(child, "close"), this.log).toEqual([0, null]);
  }

  /** Runs the digest, which prints to the log. */
  async digest() {
    expect(await once(this.node("src/digest.ts"), "close"), this.log).toEqual([0, null]);
  }

  /** Changes the backend's tables without the checks of its API. */
  async runSql(statement: string) {
    const script = `const { run } = await import("./src/database.ts"); run(${JSON.stringify(statement)});`;
    expect(await once(this.node("--input-type=module", "--eval", script), "close"), this.log).toEqual([
      0,
      null,
    ]);
  }

  /** Sends the backend a request such as `PUT /likes/r1`, which must succeed. */
  async ask<Data>(user: string, route: string, body?: object) {
    const [method, path = ""] = route.split(" ");
    const response = await fetch(`http://${this.backendAddress}${path}`, {
      method,
      headers: { "X-User": user },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${route}: ${response.status} ${await response.text()}`);
    return (await response.json()) as Data;
  }

  async graphql<Data>(query: string, token = this.serviceToken) {
    const response = await fetch(`http://${this.feedlineAddress}/graphql`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...bearer(token) },
      body: JSON.stringify({ query }),
    });
    return (await response.json()) as Reply<Data>;
  }

  /** Posts an event to the backend as Feedline would, and returns the status. */
  async postWebhook(event: unknown, key = this.webhookKey) {
    const body = JSON.stringify({ data: event });
    const time = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", key).update(`id.${time}.${body}`).digest("base64");
    const response = await fetch(`http://${this.backendAddress}/webhooks`, {
      method: "POST",
      headers: { "webhook-id": "id", "webhook-timestamp": time, "webhook-signature": `v1,${signature}` },
      body,
    });
    return response.status;
  }

  /** Takes a snapshot of the backend's tables, and returns the function that reads one of its files. */
  async tables() {
    await this.migrate("snapshot", "latest");
    return async <Row>(kind: string) => {
      const lines = await readFile(join(this.folder, "latest", `${kind}.jsonl`), "utf8");
      return lines
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line) as Row);
    };
  }
}
