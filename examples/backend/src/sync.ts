// What a row of each table is in Feedline. A job names only a key, and these functions say what the row is now.
// `asOf` is when the row last changed, so Feedline ends with the newest state in whatever order changes come.
import { one, type Named, type Review, type SyncedTable } from "./database.ts";

/** Returns the change for the mutation `sync`, given the columns of a row's key. */
type ChangeOf = (asOf: string, ...key: string[]) => object;

export const changeOf: Record<SyncedTable, ChangeOf> = {
  users(asOf, id) {
    const user = one<Named>("SELECT id, name FROM users WHERE id = ?", id);
    return user ? { user: { externalId: id, input: { name: user.name }, asOf } } : { remove: { user: id } };
  },

  shops(asOf, id) {
    const shop = one<Named>("SELECT id, name FROM shops WHERE id = ?", id);
    return shop ? { topic: { externalId: id, input: { name: shop.name }, asOf } } : { remove: { topic: id } };
  },

  reviews(asOf, id) {
    const review = one<Review>("SELECT * FROM reviews WHERE id = ?", id);
    if (!review) return { remove: { blog: id } };
    return {
      post: {
        kind: "BLOG",
        externalId: id,
        authorExternalId: review.user_id,
        content: review.text,
        imageUrls: review.photo_url ? [review.photo_url] : [],
        metadata: { stars: review.stars },
        topicExternalIds: [review.shop_id],
        createdAt: review.created_at,
        editedAt: review.edited_at,
        asOf,
      },
    };
  },

  follows(asOf, user, shop) {
    const follow = one<Dated>("SELECT created_at FROM follows WHERE user_id = ? AND shop_id = ?", user, shop);
    return relation("FOLLOW", user, { topic: shop }, follow, asOf);
  },

  likes(asOf, user, review) {
    const like = one<Dated>("SELECT created_at FROM likes WHERE user_id = ? AND review_id = ?", user, review);
    return relation("LIKE", user, { blog: review }, like, asOf);
  },
};

interface Dated {
  created_at: string;
}

const relation = (kind: string, user: string, target: object, row: Dated | undefined, asOf: string) => ({
  relation: { kind, userExternalId: user, target, on: row !== undefined, createdAt: row?.created_at, asOf },
});
