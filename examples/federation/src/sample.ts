// Generated data, which stands in for the application's database.

export const users = [1, 2, 3].map((n) => ({ __typename: "User", id: `u${n}`, name: `Sample user ${n}` }));

/** The newest comes first. */
export const posts = [6, 5, 4, 3, 2, 1].map((n) => ({
  __typename: "Post",
  id: `p${n}`,
  authorId: `u${2 + (n % 2)}`,
  dish: `Sample dish ${n}`,
  stars: 1 + (n % 5),
  writtenAt: new Date(Date.UTC(2025, 0, n)).toISOString(),
}));

export type Post = (typeof posts)[number];

const relation = (kind: string, userExternalId: string, target: object) => ({
  relation: { kind, userExternalId, target, on: true },
});

/** What Feedline is told. A post is a blog there, with the application's id as its external id. */
export const changes = [
  ...users.map(({ id, name }) => ({ user: { externalId: id, input: { name } } })),
  ...posts.map(({ id, authorId, dish, writtenAt }) => ({
    post: { kind: "BLOG", externalId: id, authorExternalId: authorId, content: dish, createdAt: writtenAt },
  })),
  relation("FOLLOW", "u1", { user: "u2" }),
  relation("FOLLOW", "u1", { user: "u3" }),
  relation("LIKE", "u3", { blog: "p6" }),
  {
    post: {
      kind: "COMMENT",
      externalId: "c1",
      authorExternalId: "u1",
      subject: { blog: "p6" },
      content: "A sample comment.",
    },
  },
];
