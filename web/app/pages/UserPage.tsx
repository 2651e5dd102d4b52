import { useQuery } from "@apollo/client/react";
import { useList } from "../apollo/useList";
import { Followees } from "../components/people/Followees";
import { Followers } from "../components/people/Followers";
import { ProfileCard } from "../components/people/ProfileCard";
import { RemoveFollowerButton } from "../components/people/RemoveFollowerButton";
import { UserCard } from "../components/people/UserCard";
import { PostsWithPins } from "../components/post/PostsWithPins";
import { Choice } from "../components/ui/Choice";
import { NavLink } from "../components/ui/NavLink";
import { Empty, NotFound, Pending } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import type { PostCardFragment } from "../generated/graphql";
import { useChoice } from "../useChoice";
import { useViewer } from "../useViewer";
import { useRevisit } from "../visit";

const UserQuery = graphql(`
  query User($id: ID!) {
    user(id: $id) {
      ...ProfileCard
      pinnedPosts {
        ...PostCard
      }
    }
  }
`);

const UserPostsQuery = graphql(`
  query UserPosts($id: ID!, $first: Int = 20, $after: String) {
    user(id: $id) {
      id
      posts(includeReposts: true, first: $first, after: $after) {
        edges {
          cursor
          repost {
            ...RepostedBy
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
  }
`);

export function UserPage({ id, tab }: { id: string; tab: string | undefined }) {
  const query = useQuery(UserQuery, { variables: { id } });
  const viewer = useViewer();
  useRevisit(query.refetch);
  if (!query.data) return <Pending query={query} />;
  const { user } = query.data;
  if (!user) return <NotFound>There is no such user.</NotFound>;
  return (
    <>
      <Title>{tab ? `${user.name}: ${tab}` : user.name}</Title>
      <ProfileCard user={user} />
      <nav className="tabs" aria-label="Lists">
        <NavLink href={`/users/${id}`}>Posts</NavLink>
        <NavLink href={`/users/${id}/followers`}>Followers</NavLink>
        <NavLink href={`/users/${id}/following`}>Following</NavLink>
      </nav>
      {user.isPrivate && !user.viewerCanSeePosts ? (
        <Empty>This account is private. Only its followers see its posts and lists.</Empty>
      ) : tab === "followers" ? (
        <Followers
          id={id}
          card={(follower) => (
            <UserCard user={follower}>
              {viewer?.id === id && <RemoveFollowerButton user={follower} />}
            </UserCard>
          )}
        />
      ) : tab === "following" ? (
        <Following id={id} />
      ) : user.viewerHasBlocked ? (
        <Empty>You have blocked this account. Unblock it to see its posts.</Empty>
      ) : !user.viewerCanSeePosts ? (
        <Empty>You cannot follow this account or see its posts.</Empty>
      ) : (
        <Posts id={id} pinned={user.pinnedPosts} />
      )}
    </>
  );
}

function Posts({ id, pinned }: { id: string; pinned: PostCardFragment[] }) {
  const query = useList(UserPostsQuery, { id }, ({ user }) => user?.posts);
  return <PostsWithPins pinned={pinned} query={query} />;
}

const kinds = { People: "USER", Questions: "QUESTION", Topics: "TOPIC", Groups: "GROUP" } as const;

function Following({ id }: { id: string }) {
  const choice = useChoice(["People", "Questions", "Topics", "Groups"]);
  return (
    <>
      <Choice {...choice} />
      <Followees id={id} kind={kinds[choice.value]} />
    </>
  );
}
