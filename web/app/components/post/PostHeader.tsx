import type { ReactNode } from "react";
import { Link } from "wouter";
import { ago } from "../../format";
import { graphql } from "../../generated";
import type { PostHeaderFragment } from "../../generated/graphql";
import { pathOf } from "../../paths";
import { Person } from "../people/Person";

graphql(`
  fragment PostHeader on Post {
    id
    createdAt
    editedAt
    author {
      ...Avatar
    }
    ... on Commentable {
      group {
        id
        name
      }
    }
  }
`);

/** Who wrote a post, when, and in which group. */
export function PostHeader({ post, children }: { post: PostHeaderFragment; children: ReactNode }) {
  const group = "group" in post ? post.group : null;
  return (
    <header>
      <div className="row grow">
        <Person user={post.author} />
        <Link className="muted" href={pathOf(post)}>
          <time dateTime={post.createdAt} title={new Date(post.createdAt).toLocaleString()}>
            {ago(post.createdAt)}
          </time>
        </Link>
        {post.editedAt && <span className="muted">edited</span>}
        {group && (
          <p className="muted subject">
            in{" "}
            <Link href={pathOf(group)}>
              <bdi>{group.name}</bdi>
            </Link>
          </p>
        )}
      </div>
      {post.__typename === "Question" && <span className="tag">Question</span>}
      {children}
    </header>
  );
}
