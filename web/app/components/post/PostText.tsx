import type { ReactNode } from "react";
import { Link } from "wouter";
import { graphql } from "../../generated";
import type { MentionsFragment } from "../../generated/graphql";
import { mentionPattern } from "../../mentions";

graphql(`
  fragment Mentions on Post {
    mentions {
      id
      handle
    }
  }
`);

/** A post's text, in which the handle of each user that it mentions is a link. */
export function PostText({
  post,
  text,
  children,
}: {
  post: MentionsFragment;
  text: string;
  children?: ReactNode;
}) {
  // Splitting leaves the handles at the odd places.
  const parts = text.split(mentionPattern).map((part, i) => {
    if (i % 2 === 0) return part;
    const user = post.mentions.find(({ handle }) => handle.toLowerCase() === part.toLowerCase());
    if (!user) return `@${part}`;
    return (
      <Link key={i} href={`/users/${user.id}`}>
        @{part}
      </Link>
    );
  });
  return (
    <p className="text" dir="auto">
      {parts}
      {children}
    </p>
  );
}
