import type { ReactNode } from "react";
import { Link } from "wouter";
import { fromNow } from "../../format";
import { graphql } from "../../generated";
import type { PostTagsFragment } from "../../generated/graphql";
import { labelPath, pathOf } from "../../paths";
import { useToken } from "../../token";
import { Icon, type IconName } from "../ui/Icon";

graphql(`
  fragment PostTags on Post {
    labels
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
  const signedIn = useToken() !== null;
  return (
    <div className="row tags">
      {"topics" in post &&
        post.topics.map((topic) => (
          <Link key={topic.id} className="tag subject" href={pathOf(topic)} dir="auto">
            {topic.name}
          </Link>
        ))}
      {post.labels.map((label) => (
        <Note key={label} icon="label">
          {signedIn ? <Link href={labelPath(label)}>{label}</Link> : label}
        </Note>
      ))}
      {post.__typename !== "Comment" && (
        <>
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
