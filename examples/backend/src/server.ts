// Serves the application's API and Feedline's webhooks, and runs the outbox's worker.
import { createServer, type IncomingMessage } from "node:http";
import { WebhookVerificationError } from "standardwebhooks";
import { one, type Named } from "./database.ts";
import { status, work } from "./outbox.ts";
import { HttpError, routes } from "./routes.ts";
import { receive } from "./webhooks.ts";

const longestBody = 1 << 20;

async function readBody(request: IncomingMessage) {
  let body = "";
  for await (const chunk of request.setEncoding("utf8") as AsyncIterable<string>) {
    body += chunk;
    if (body.length > longestBody) throw new HttpError(413, "the body is too long");
  }
  return body;
}

function parse(body: string) {
  try {
    return { ...(JSON.parse(body || "{}") as object) };
  } catch {
    throw new HttpError(400, "the body is not JSON");
  }
}

/** Stands in for your sessions. It believes a header, so this server must stay on loopback. */
function signedInUser(request: IncomingMessage) {
  const user = one<Named>("SELECT id, name FROM users WHERE id = ?", String(request.headers["x-user"]));
  if (!user) throw new HttpError(401, "X-User must be the id of a user, such as u1");
  return user;
}

async function handle(request: IncomingMessage) {
  const body = await readBody(request);
  const [, collection = "", id = ""] = (request.url ?? "").split("/");
  const name = `${request.method ?? ""} /${collection}${id && "/:id"}`;
  if (name === "POST /webhooks") {
    receive(body, request.headers);
    return undefined;
  }
  if (name === "GET /outbox") return status();
  const route = routes[name];
  if (!route) throw new HttpError(404, "no such route");
  return route(signedInUser(request), id, parse(body));
}

function describe(error: unknown) {
  if (error instanceof HttpError) return error;
  if (error instanceof WebhookVerificationError) return new HttpError(401, error.message);
  console.error(error);
  return new HttpError(500, "something went wrong");
}

const port = Number(process.env.BACKEND_PORT ?? 3000);

createServer((request, response) => {
  const reply = (status: number, body: unknown) =>
    response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body) + "\n");
  handle(request).then(
    (body) => reply(200, body ?? {}),
    (error: unknown) => {
      const { status, message } = describe(error);
      reply(status, { error: message });
    },
  );
}).listen(port, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${port}`));

await work();
