import { useApolloClient } from "@apollo/client/react";
import { Fragment } from "react";
import { dropFromRankedLists } from "../../apollo/typePolicies";
import { useAction } from "../../apollo/useAction";
import { useList } from "../../apollo/useList";
import { graphql } from "../../generated";
import type { PostCardFragment } from "../../generated/graphql";
import { UserLink } from "../people/Person";
import { PostCard } from "../post/PostCard";
import { PagedList } from "../ui/PagedList";
import { PassingError } from "../ui/Status";

const ForYouQuery = graphql(`
  query ForYou($first: Int = 20, $after: String) {
    rankedFeed(scope: FOR_YOU, first: $first, after: $after) {
      edges {
        endorsedBy {
          id
          name
        }
        node {
          ...PostCard
        }
      }
      pageInfo {
        ...Paging
      }
    }
  }
`);

const DismissPost = graphql(`
  mutation DismissPost($id: ID!) {
    dismissPost(postId: $id) {
      changed
    }
  }
`);

/** Posts from within and beyond the viewer's follows, best first. */
export function ForYou() {
  const query = useList(ForYouQuery, {}, (data) => data.rankedFeed, { isRanked: true });
  return (
    <PagedList query={query} empty="There is nothing to suggest just now.">
      {(post, { endorsedBy }) =>
        // Going back does not fetch this list again, so it can still hold a user who has just been muted.
        !post.author.viewerHasMuted &&
        !post.author.viewerHasBlocked && (
          <PostCard post={post} reason={<Reason post={post} endorsedBy={endorsedBy} />} />
        )
      }
    </PagedList>
  );
}

function Reason({
  post,
  endorsedBy,
}: {
  post: PostCardFragment;
  endorsedBy: { id: string; name: string }[];
}) {
  const { cache } = useApolloClient();
  const { run, error } = useAction();
  async function dismiss() {
    if (await run(DismissPost, { id: post.id })) dropFromRankedLists(cache, post.id);
  }
  return (
    <div className="reason row">
      <p className="grow">
        {endorsedBy.length === 0
          ? "Suggested for you"
          : post.repostCount > 0
            ? "Liked or reposted by "
            : "Liked by "}
        {endorsedBy.map((user, i) => (
          <Fragment key={user.id}>
            {i > 0 && (i === endorsedBy.length - 1 ? " and " : ", ")}
            <UserLink user={user} />
          </Fragment>
        ))}
      </p>
      <button className="quiet" onClick={() => void dismiss()}>
        Not interested
      </button>
      <PassingError error={error} />
    </div>
  );
}
