import { useQuery } from "@apollo/client/react";
import { Link } from "wouter";
import { useList } from "../apollo/useList";
import { Avatar } from "../components/Avatar";
import { FollowButton } from "../components/FollowButton";
import { Followees } from "../components/Followees";
import { Followers } from "../components/Followers";
import { NavLink } from "../components/NavLink";
import { PagedList } from "../components/PagedList";
import { PostCard } from "../components/PostCard";
import { RelationButton } from "../components/RelationButton";
import { ReportButton } from "../components/ReportButton";
import { Empty, NotFound, Pending } from "../components/Status";
import { Title } from "../components/Title";
import { UserCounts } from "../components/UserCard";
import { graphql } from "../generated";
import { useViewer } from "../useViewer";
import { useRevisit } from "../visit";

const UserQuery = graphql(`
  query User($id: ID!) {
    user(id: $id) {
      ...UserCard
      ...Relation
      bio
      isFollowingViewer
      isPrivate
      viewerCanSeePosts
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
      <section className="card profile" aria-label="Profile">
        <div className="row">
          <Avatar user={user} />
          <div className="grow">
            <h1>
              <bdi>{user.name}</bdi>
            </h1>
            <p className="muted">
              @<bdi>{user.handle}</bdi> {user.isPrivate && <span className="tag">Private</span>}{" "}
              {user.isFollowingViewer && <span className="tag">Follows you</span>}
            </p>
          </div>
          {!user.viewerHasBlocked && <FollowButton target={user} />}
          {viewer?.id === id && (
            <Link className="button" href="/settings">
              Edit profile
            </Link>
          )}
        </div>
        <p className="text" dir="auto">
          {user.bio}
        </p>
        <div className="row">
          <UserCounts user={user} />
          <span className="grow" />
          {viewer?.id === id && user.isPrivate && (
            <Link className="button quiet" href="/settings?show=requests">
              Follow requests
            </Link>
          )}
          {viewer && viewer.id !== id && (
            <>
              <RelationButton user={user} relation="mute" />
              <RelationButton user={user} relation="block" />
              <ReportButton id={id} />
            </>
          )}
        </div>
      </section>
      <nav className="row" aria-label="Lists">
        <NavLink href={`/users/${id}`}>Posts</NavLink>
        <NavLink href={`/users/${id}/followers`}>Followers</NavLink>
        <NavLink href={`/users/${id}/following`}>Following</NavLink>
      </nav>
      {user.isPrivate && !user.viewerCanSeePosts ? (
        <Empty>This account is private. Only its followers see its posts and lists.</Empty>
      ) : tab === "followers" ? (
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
  const query = useList(UserPostsQuery, { id }, ({ user }) => user?.posts);
  return (
    <PagedList query={query} empty="No posts yet.">
      {(post, { repost }) => <PostCard post={post} repost={repost} />}
    </PagedList>
  );
}
