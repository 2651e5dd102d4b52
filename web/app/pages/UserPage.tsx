import { useQuery } from "@apollo/client/react";
import { Avatar } from "../components/Avatar";
import { FollowButton } from "../components/FollowButton";
import { Followees } from "../components/Followees";
import { Followers } from "../components/Followers";
import { NavLink } from "../components/NavLink";
import { PagedList } from "../components/PagedList";
import { PostCard } from "../components/PostCard";
import { Empty, Pending } from "../components/Status";
import { UserCounts } from "../components/UserCard";
import { graphql } from "../generated";

const UserQuery = graphql(`
  query User($id: ID!) {
    user(id: $id) {
      ...UserCard
      bio
      isFollowingViewer
    }
  }
`);

const UserPostsQuery = graphql(`
  query UserPosts($id: ID!, $after: String) {
    user(id: $id) {
      id
      posts(after: $after) {
        edges {
          cursor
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
  if (!query.data) return <Pending query={query} />;
  const { user } = query.data;
  if (!user) return <Empty>There is no such user.</Empty>;
  return (
    <>
      <section className="card profile" aria-label="Profile">
        <div className="row">
          <Avatar user={user} />
          <div className="grow">
            <h1>
              <bdi>{user.name}</bdi>
            </h1>
            <p className="muted">
              @<bdi>{user.handle}</bdi> {user.isFollowingViewer && <span className="tag">Follows you</span>}
            </p>
          </div>
          <FollowButton target={user} />
        </div>
        <p className="text" dir="auto">
          {user.bio}
        </p>
        <UserCounts user={user} />
      </section>
      <nav className="row" aria-label="Lists">
        <NavLink href={`/users/${id}`}>Posts</NavLink>
        <NavLink href={`/users/${id}/followers`}>Followers</NavLink>
        <NavLink href={`/users/${id}/following`}>Following</NavLink>
      </nav>
      {tab === "followers" ? (
        <Followers id={id} />
      ) : tab === "following" ? (
        <Followees id={id} />
      ) : (
        <Posts id={id} />
      )}
    </>
  );
}

function Posts({ id }: { id: string }) {
  const query = useQuery(UserPostsQuery, { variables: { id } });
  if (!query.data) return <Pending query={query} />;
  if (!query.data.user) return null;
  return (
    <PagedList
      list={query.data.user.posts}
      more={(after) => query.fetchMore({ variables: { after } })}
      empty="No posts yet."
    >
      {(post) => <PostCard post={post} />}
    </PagedList>
  );
}
