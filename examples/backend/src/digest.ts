// Prints a digest of each user's feed. Printing stands in for sending an email.
import { all, type Named } from "./database.ts";
import { call, FeedlineError } from "./feedline.ts";

interface Digest {
  rankedFeed: { nodes: { excerpt: string; likeCount: number; author: { name: string } }[] };
}

const query = "{ rankedFeed(first: 3) { nodes { excerpt(length: 60) likeCount author { name } } } }";

for (const user of all<Named>("SELECT id, name FROM users ORDER BY rowid")) {
  try {
    // Reading as the user needs no token of theirs, and leaves no trace.
    const asUser = { "Feedline-As-User": encodeURIComponent(user.id) };
    const { rankedFeed } = await call<Digest>(query, {}, asUser);
    if (rankedFeed.nodes.length > 0) console.log(`For ${user.name}:`);
    for (const { author, excerpt, likeCount } of rankedFeed.nodes) {
      console.log(`  ${author.name}: ${JSON.stringify(excerpt)}, liked by ${likeCount}`);
    }
  } catch (error) {
    // A user who has not been synced yet, or who is suspended, gets no digest.
    if (!(error instanceof FeedlineError && ["NOT_FOUND", "FORBIDDEN"].includes(error.code))) throw error;
  }
}
