import { lines } from "../../format";
import type { Audience, Commenters } from "../../generated/graphql";

/** A post as its form holds it. */
export interface PostDraft {
  kind: "Blog" | "Question" | "Comment";
  title: string;
  content: string;
  /** One address on each line. */
  images: string;
  topics: { id: string; name: string }[];
  /** With commas between them. */
  labels: string;
  audience: Audience;
  whoCanComment: Commenters;
  /** A number of hours from when the form is sent, "never", or "unchanged". */
  lifetime: string;
}

export const blankDraft: PostDraft = {
  kind: "Blog",
  title: "",
  content: "",
  images: "",
  topics: [],
  labels: "",
  audience: "EVERYONE",
  whoCanComment: "EVERYONE",
  lifetime: "never",
};

export const labelsOf = (draft: PostDraft) => [...new Set(lines(draft.labels.replaceAll(",", "\n")))];

function expiryOf(lifetime: string) {
  if (lifetime === "unchanged") return undefined;
  if (lifetime === "never") return null;
  return new Date(Date.now() + Number(lifetime) * 3_600_000).toISOString();
}

/** The fields that publishing and editing a blog or a question have in common. */
export const inputOf = (draft: PostDraft) => ({
  content: draft.content,
  topicIds: draft.topics.map((topic) => topic.id),
  labels: labelsOf(draft),
  audience: draft.audience,
  whoCanComment: draft.whoCanComment,
  expiresAt: expiryOf(draft.lifetime),
});
