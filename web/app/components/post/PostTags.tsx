import type { ReactNode } from "react";
import { Link } from "wouter";
import { fromNow } from "../../format";
import { graphql } from "../../generated";
import type { PostTagsFragment } from "../../generated/graphql";
import { pathOf } from "../../paths";
import { Icon, type IconName } from "../ui/Icon";

graphql(`
  fragment PostTags on Post {
    ... on Commentable {
      audience
      expiresAt
      viewerHasMutedThread
      group {
        id
        isPrivate
      }
    }
    ... on Blog {
      topics {
        id
        name
      }
    }
    ... on Question {
      topics {
        id
        name
      }
    }
  }
`);

/** What a post is about, and what limits it. */
export function PostTags({ post }: { post: PostTagsFragment }) {
  return (
    <div className="row tags">
      {post.__typename !== "Comment" && (
        <>
          {post.topics.map((topic) => (
            <Link key={topic.id} className="tag subject" href={pathOf(topic)} dir="auto">
              {topic.name}
            </Link>
          ))}
          {post.audience !== "EVERYONE" ? (
            <Note icon="lock">{post.audience === "AUTHOR" ? "Only you" : "Followers only"}</Note>
          ) : (
            post.group?.isPrivate && <Note icon="lock">Members only</Note>
          )}
          {post.expiresAt && <Note icon="clock">Disappears {fromNow(post.expiresAt)}</Note>}
          {post.viewerHasMutedThread && <Note icon="bell">Thread muted</Note>}
        </>
      )}
    </div>
  );
}

function Note({ icon, children }: { icon: IconName; children: ReactNode }) {
  return (
    <span className="note">
      <Icon name={icon} />
      {children}
    </span>
  );
}
