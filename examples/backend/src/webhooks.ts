// Turns Feedline's events into push messages. The table `messages` stands in for a push service.
import type { IncomingHttpHeaders } from "node:http";
import { Webhook } from "standardwebhooks";
import { one, run, type Named } from "./database.ts";
import { setting } from "./feedline.ts";

interface EventObject {
  type: string;
  externalId: string | null;
}

interface Notice {
  kind: string;
  post: EventObject | null;
  unreadCount: number;
}

interface Event {
  id: string;
  actor: EventObject | null;
  recipient: EventObject | null;
  notice: Notice | null;
}

const webhook = new Webhook(setting("FEEDLINE_WEBHOOK_SECRET"));

const findUser = (user: EventObject | null) =>
  one<Named>("SELECT id, name FROM users WHERE id = ?", user?.externalId ?? null);

/** Says what the actor did, in this application's words. It returns nothing for a kind that gets no message. */
function deed({ kind, post }: Notice) {
  const shop = one<Named>(
    "SELECT shops.id, name FROM reviews JOIN shops ON shops.id = shop_id WHERE reviews.id = ?",
    post?.type === "Blog" ? post.externalId : null,
  );
  const yours = shop ? `your review of ${shop.name}` : "your comment";
  const deeds: Record<string, string | undefined> = {
    LIKE: `liked ${yours}`,
    COMMENT: `commented on ${yours}`,
    REPLY: "replied to your comment",
    MENTION: "mentioned you",
  };
  return deeds[kind];
}

/** Throws WebhookVerificationError unless Feedline signed the body. After any error Feedline tries again. */
export function receive(rawBody: string, headers: IncomingHttpHeaders) {
  const { data: event } = webhook.verify(rawBody, headers as Record<string, string>) as { data: Event };
  // Either user may have been erased since.
  const [actor, recipient] = [findUser(event.actor), findUser(event.recipient)];
  const done = event.notice && deed(event.notice);
  if (!actor || !recipient || !done) return;

  // An event may come twice.
  run(
    "INSERT INTO messages VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
    event.id,
    recipient.id,
    `${actor.name} ${done}.`,
    event.notice?.unreadCount ?? 0,
  );
}
