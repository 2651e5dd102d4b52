// Brings the past into Feedline while the server runs: `snapshot DIR`, then `import DIR`.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { all, transaction } from "./database.ts";
import { retryNow } from "./outbox.ts";

/** For each kind of import, in the order that they need, a query for its JSON Lines. */
const kinds = {
  users: "SELECT json_object('id', id, 'name', name) AS line FROM users",
  topics: "SELECT json_object('id', id, 'name', name) AS line FROM shops",
  blogs: `
    SELECT json_object(
      'id', id, 'author', user_id, 'content', text, 'topics', json_array(shop_id),
      'image_urls', json(iif(photo_url IS NULL, '[]', json_array(photo_url))),
      'metadata', json_object('stars', stars), 'created_at', created_at, 'edited_at', edited_at) AS line
    FROM reviews`,
  follows: `
    SELECT json_object('follower', user_id, 'topic_id', shop_id, 'created_at', created_at) AS line
    FROM follows`,
  likes: `
    SELECT json_object('user', user_id, 'blog_id', review_id, 'created_at', created_at) AS line
    FROM likes`,
};

function snapshot(folder: string) {
  mkdirSync(folder, { recursive: true });
  transaction(() => {
    for (const [kind, query] of Object.entries(kinds)) {
      const lines = all<{ line: string }>(query).map(({ line }) => line + "\n");
      writeFileSync(join(folder, `${kind}.jsonl`), lines.join(""));
    }
  });
}

function importSnapshot(folder: string) {
  for (const kind of Object.keys(kinds)) {
    const file = join(folder, `${kind}.jsonl`);
    execFileSync(process.env.FEEDLINE_BIN ?? "feedline", ["import", kind, file], { stdio: "inherit" });
  }
  retryNow(); // The jobs that named an old user or review can now be applied.
}

const [command, folder] = process.argv.slice(2);
if (command === "snapshot" && folder) snapshot(folder);
else if (command === "import" && folder) importSnapshot(folder);
else {
  console.error("Usage: npm run migrate snapshot|import DIR");
  process.exitCode = 2;
}
