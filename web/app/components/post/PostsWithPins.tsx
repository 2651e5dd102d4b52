import type { PostCardFragment, RepostedByFragment } from "../../generated/graphql";
import { Icon } from "../ui/Icon";
import { PagedList, type ListQuery } from "../ui/PagedList";
import { PostCard } from "./PostCard";

interface Props {
  pinned: PostCardFragment[];
  query: ListQuery<{ node: PostCardFragment; repost?: RepostedByFragment | null }>;
}

/** The posts of a user or a group, with the pinned ones moved to the top. */
export function PostsWithPins({ pinned, query }: Props) {
  const reason = (
    <p className="reason">
      <Icon name="pin" /> Pinned
    </p>
  );
  return (
    <>
      {pinned.map((post) => (
        <PostCard key={post.id} post={post} reason={reason} />
      ))}
      <PagedList query={query} empty="No posts yet.">
        {(post, { repost }) =>
          (repost || !pinned.some(({ id }) => id === post.id)) && <PostCard post={post} repost={repost} />
        }
      </PagedList>
    </>
  );
}
