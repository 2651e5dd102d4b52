// Turns Feedline's notifications into messages. The table `messages` stands in for a push service.
import type { IncomingHttpHeaders } from "node:http";
import { Webhook } from "standardwebhooks";
import { one, run, type Named } from "./database.ts";
import { call, setting, userToken } from "./feedline.ts";

interface Event {
  id: string;
  kind: string;
  subject: { id: string };
  recipient: { externalId: string | null } | null;
}

const webhook = new Webhook(setting("FEEDLINE_WEBHOOK_SECRET"));

/** Throws WebhookVerificationError unless Feedline signed the body. After any error Feedline tries again. */
export async function receive(rawBody: string, headers: IncomingHttpHeaders) {
  const { data: event } = webhook.verify(rawBody, headers as Record<string, string>) as { data: Event };
  if (event.kind !== "NOTIFIED" || !event.recipient) return;

  // An erased user must get neither a message nor a token.
  const user = one<Named>("SELECT id, name FROM users WHERE id = ?", event.recipient.externalId);
  if (!user) return;
  const { node } = await call<{ node: { message: string } | null }>(
    "query ($id: ID!) { node(id: $id) { ... on Notification { message } } }",
    { id: event.subject.id },
    userToken(user),
  );
  if (!node) return; // Its cause has been undone since.

  // An event may come twice.
  run("INSERT INTO messages VALUES (?, ?, ?) ON CONFLICT DO NOTHING", event.id, user.id, node.message);
}
