import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import { count } from "../../format";
import { graphql } from "../../generated";
import type { PostCardFragment, RepostedByFragment } from "../../generated/graphql";
import { pathOf } from "../../paths";
import { PostEditor } from "../compose/PostEditor";
import { FollowButton } from "../people/FollowButton";
import { UserLink } from "../people/Person";
import { Icon } from "../ui/Icon";
import { BookmarkButton } from "./BookmarkButton";
import { CommentContext } from "./CommentContext";
import { Excerpt } from "./Excerpt";
import { LikeButton } from "./LikeButton";
import { PostHeader } from "./PostHeader";
import { PostMenu } from "./PostMenu";
import { PostTags } from "./PostTags";
import { PostText } from "./PostText";
import { ReactionMenu } from "./ReactionMenu";
import { RepostButton } from "./RepostButton";

graphql(`
  fragment PostCard on Post {
    ...LikeState
    ...RepostState
    ...BookmarkState
    ...PostMenu
    ...PostHeader
    ...PostTags
    ...Excerpt
    author {
      id
      viewerHasMuted
      viewerHasBlocked
    }
    ... on Blog {
      title
      hasTitle
      imageUrls
      commentCount
    }
    ... on Question {
      title
      commentCount
      ...FollowState
    }
    ... on Comment {
      imageUrls
      replyCount
      ...CommentContext
    }
  }

  fragment RepostedBy on Repost {
    createdAt
    by {
      id
      name
    }
  }
`);

interface Props {
  post: PostCardFragment;
  /** The whole text, to show in place of the excerpt. */
  content?: string;
  /** The card stands below its subject, which therefore needs no mention. */
  inThread?: boolean;
  /** Set when the card is in its list because someone reposted it. */
  repost?: RepostedByFragment | null;
  /** Any other reason why it is in its list. */
  reason?: ReactNode;
  /** More buttons. */
  children?: ReactNode;
}

/** A blog, question or comment. React escapes what users wrote, so markup in it shows as text. */
export function PostCard({ post, content, inThread, repost, reason, children }: Props) {
  const href = pathOf(post);
  const [editing, setEditing] = useState<boolean>();
  if (editing) return <PostEditor id={post.id} onClose={() => setEditing(false)} />;
  const isComment = post.__typename === "Comment";
  const blocked = post.author.viewerHasBlocked;
  return (
    <article className="card post">
      {repost && (
        <p className="reason">
          <Icon name="repost" />
          <span>
            Reposted by <UserLink user={repost.by} />
          </span>
        </p>
      )}
      {reason}
      <PostHeader post={post}>
        <PostMenu post={post} autoFocus={editing === false} onEdit={() => setEditing(true)} />
      </PostHeader>

      {!isComment && (post.__typename === "Question" || post.hasTitle) && (
        <h2 dir="auto">
          <Link href={href}>{post.title}</Link>
        </h2>
      )}
      {isComment && !inThread && <CommentContext comment={post} />}
      {content === undefined ? <Excerpt post={post} /> : <PostText post={post} text={content} />}
      {"imageUrls" in post && <Images urls={post.imageUrls} />}
      <PostTags post={post} />

      <footer className="row">
        <LikeButton post={post} disabled={blocked && !post.viewerHasLiked} />
        {!blocked && <ReactionMenu post={post} />}
        {!inThread && (
          <Link
            className="button quiet"
            href={href}
            aria-label={
              isComment ? count(post.replyCount, "reply", "replies") : count(post.commentCount, "comment")
            }
          >
            <Icon name="comment" /> {isComment ? post.replyCount : post.commentCount}
          </Link>
        )}
        <RepostButton post={post} />
        <BookmarkButton post={post} />
        {children}
        {post.__typename === "Question" && (
          <div className="row push">
            <span className="muted">{count(post.followerCount, "follower")}</span>
            {!blocked && <FollowButton target={post} />}
          </div>
        )}
      </footer>
    </article>
  );
}

function Images({ urls }: { urls: string[] }) {
  if (urls.length === 0) return null;
  return (
    <div className="images">
      {urls.map((url, i) => (
        <a key={i} href={url} target="_blank" rel="noreferrer">
          <img src={url} alt={`Image ${i + 1}`} loading="lazy" />
        </a>
      ))}
    </div>
  );
}
