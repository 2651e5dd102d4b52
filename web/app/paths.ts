const folders: Record<string, string | undefined> = { User: "users", Topic: "topics", Group: "groups" };

/** The page of a user, a topic, a group or a post. */
export const pathOf = (node: { __typename: string; id: string }) =>
  `/${folders[node.__typename] ?? "posts"}/${node.id}`;

/** The tab of the home page that has only the posts with a label. */
export const labelPath = (label: string) => `/?label=${encodeURIComponent(label)}`;
