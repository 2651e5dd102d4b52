// The application's own API. It writes only its own tables, so it works while Feedline is down.
import { randomUUID } from "node:crypto";
import { all, run, type Named } from "./database.ts";
import { userToken } from "./feedline.ts";

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

type Body = Record<string, unknown>;

/** Takes the signed-in user, the id in the path and the JSON body, and returns the reply, if there is one. */
type Route = (user: Named, id: string, body: Body) => unknown;

// What is accepted here must be within Feedline's limits, or its job is refused later.
function text(body: Body, field: string, limit: number) {
  const value = body[field];
  if (typeof value === "string" && value.trim() && value.length <= limit) return value;
  throw new HttpError(400, `${field} must be text of 1 to ${limit} characters`);
}

function stars({ stars }: Body) {
  if (typeof stars === "number" && [1, 2, 3, 4, 5].includes(stars)) return stars;
  throw new HttpError(400, "stars must be a whole number from 1 to 5");
}

function mustChange(...statement: Parameters<typeof run>) {
  if (!run(...statement)) throw new HttpError(404, "not found");
}

const now = () => new Date().toISOString();

export const routes: Record<string, Route | undefined> = {
  "GET /token": async (user) => ({ token: await userToken(user) }),
  "GET /messages": (user) =>
    all("SELECT text, badge FROM messages WHERE user_id = ? ORDER BY rowid", user.id),

  "PUT /me": (user, _, body) =>
    mustChange("UPDATE users SET name = ? WHERE id = ?", text(body, "name", 100), user.id),
  "DELETE /me": (user) => mustChange("DELETE FROM users WHERE id = ?", user.id),

  "POST /shops"(_user, _id, body) {
    const id = randomUUID();
    run("INSERT INTO shops VALUES (?, ?)", id, text(body, "name", 100));
    return { id };
  },

  "POST /reviews"(user, _, body) {
    const id = randomUUID(); // Never one that was used before: a deleted post stays deleted.
    mustChange(
      "INSERT INTO reviews SELECT ?, ?, id, ?, ?, NULL, ?, NULL FROM shops WHERE id = ?",
      id,
      user.id,
      stars(body),
      text(body, "text", 50_000),
      now(),
      text(body, "shop", 255),
    );
    return { id };
  },
  "PUT /reviews/:id": (user, id, body) =>
    mustChange(
      "UPDATE reviews SET stars = ?, text = ?, edited_at = ? WHERE id = ? AND user_id = ?",
      stars(body),
      text(body, "text", 50_000),
      now(),
      id,
      user.id,
    ),
  "DELETE /reviews/:id": (user, id) =>
    mustChange("DELETE FROM reviews WHERE id = ? AND user_id = ?", id, user.id),

  "PUT /follows/:id": (user, id) => ({
    changed: run("INSERT OR IGNORE INTO follows SELECT ?, id, ? FROM shops WHERE id = ?", user.id, now(), id),
  }),
  "DELETE /follows/:id": (user, id) => ({
    changed: run("DELETE FROM follows WHERE user_id = ? AND shop_id = ?", user.id, id),
  }),

  "PUT /likes/:id": (user, id) => ({
    changed: run("INSERT OR IGNORE INTO likes SELECT ?, id, ? FROM reviews WHERE id = ?", user.id, now(), id),
  }),
  "DELETE /likes/:id": (user, id) => ({
    changed: run("DELETE FROM likes WHERE user_id = ? AND review_id = ?", user.id, id),
  }),
};
