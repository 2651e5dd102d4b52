import { useQuery } from "@apollo/client/react";
import { useList } from "../apollo/useList";
import { Composer } from "../components/compose/Composer";
import { Bans } from "../components/group/Bans";
import { GroupCard } from "../components/group/GroupCard";
import { GroupSettings } from "../components/group/GroupSettings";
import { Members } from "../components/group/Members";
import { FollowButton } from "../components/people/FollowButton";
import { FollowOptionsMenu } from "../components/people/FollowOptionsMenu";
import { FollowRequests } from "../components/people/FollowRequests";
import { PostsWithPins } from "../components/post/PostsWithPins";
import { Choice } from "../components/ui/Choice";
import { Empty, NotFound, Pending } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import type { GroupPageFragment } from "../generated/graphql";
import { useChoice } from "../useChoice";
import { useRevisit } from "../visit";

const GroupQuery = graphql(`
  query Group($id: ID!) {
    group(id: $id) {
      ...GroupPage
    }
  }

  fragment GroupPage on Group {
    ...GroupForm
    ...Members
    viewerCanPost
    pinnedPosts {
      ...PostCard
    }
  }
`);

const GroupPostsQuery = graphql(`
  query GroupPosts($id: ID!, $first: Int = 20, $after: String) {
    group(id: $id) {
      id
      posts(first: $first, after: $after) {
        edges {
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

export function GroupPage({ id }: { id: string }) {
  const query = useQuery(GroupQuery, { variables: { id } });
  useRevisit(query.refetch);
  if (!query.data) return <Pending query={query} />;
  const { group } = query.data;
  if (!group) return <NotFound>There is no such group.</NotFound>;
  // The last admin cannot leave while others remain.
  const mustStay = group.viewerIsAdmin && group.admins.nodes.length === 1 && group.followerCount > 1;
  return (
    <>
      <Title>{group.name}</Title>
      <GroupCard group={group} heading="h1">
        {!mustStay && <FollowButton target={group} />}
        <FollowOptionsMenu target={group} />
      </GroupCard>
      {group.isPrivate && !group.viewerIsFollowing ? (
        <Empty>This group is private. Only its members see its posts and who is in it.</Empty>
      ) : (
        <Tabs group={group} />
      )}
    </>
  );
}

function Tabs({ group }: { group: GroupPageFragment }) {
  const requests = group.isPrivate ? ["Requests" as const] : [];
  const forAdmins = group.viewerIsAdmin ? ([...requests, "Bans", "Settings"] as const) : [];
  const choice = useChoice(["Posts", "Members", ...forAdmins]);
  return (
    <>
      <Choice {...choice} />
      {choice.value === "Posts" && <Posts group={group} />}
      {choice.value === "Members" && <Members group={group} />}
      {choice.value === "Requests" && <FollowRequests groupId={group.id} />}
      {choice.value === "Bans" && <Bans groupId={group.id} />}
      {choice.value === "Settings" && <GroupSettings group={group} />}
    </>
  );
}

function Posts({ group }: { group: GroupPageFragment }) {
  const query = useList(GroupPostsQuery, { id: group.id }, (data) => data.group?.posts);
  return (
    <>
      {group.viewerCanPost ? (
        <Composer group={group} />
      ) : (
        <p className="muted center">Only {group.onlyAdminsPost ? "admins" : "members"} can post here.</p>
      )}
      <PostsWithPins pinned={group.pinnedPosts} query={query} />
    </>
  );
}
