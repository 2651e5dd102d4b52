import { useList } from "../apollo/useList";
import { FollowRequests } from "../components/people/FollowRequests";
import { NotificationSettings } from "../components/people/NotificationSettings";
import { PersonRow } from "../components/people/Person";
import { ProfileForm } from "../components/people/ProfileForm";
import { RelationButton } from "../components/people/RelationButton";
import { Choice } from "../components/ui/Choice";
import { PagedList } from "../components/ui/PagedList";
import { Title } from "../components/ui/Title";
import { graphql } from "../generated";
import { useChoice } from "../useChoice";
import { useViewer } from "../useViewer";

const MutedQuery = graphql(`
  query Muted($first: Int = 20, $after: String) {
    users: mutedUsers(first: $first, after: $after) {
      edges {
        node {
          ...Avatar
          ...Relation
        }
      }
      pageInfo {
        ...Paging
      }
    }
  }
`);

const BlockedQuery = graphql(`
  query Blocked($first: Int = 20, $after: String) {
    users: blockedUsers(first: $first, after: $after) {
      edges {
        node {
          ...Avatar
          ...Relation
        }
      }
      pageInfo {
        ...Paging
      }
    }
  }
`);

export function SettingsPage() {
  const viewer = useViewer();
  const choice = useChoice(["Profile", "Notifications", "Requests", "Muted", "Blocked"]);
  return (
    <>
      <Title>Settings</Title>
      <div className="row">
        <h1 className="grow">Settings</h1>
        <Choice {...choice} />
      </div>
      {choice.value === "Profile" && viewer && <ProfileForm user={viewer} />}
      {choice.value === "Notifications" && <NotificationSettings />}
      {choice.value === "Requests" && <FollowRequests />}
      {choice.value === "Muted" && <HiddenUsers relation="mute" />}
      {choice.value === "Blocked" && <HiddenUsers relation="block" />}
    </>
  );
}

function HiddenUsers({ relation }: { relation: "mute" | "block" }) {
  const query = useList(relation === "mute" ? MutedQuery : BlockedQuery, {}, (data) => data.users);
  return (
    <PagedList query={query} empty={`Nobody. You can ${relation} a user on their profile.`}>
      {(user) => (
        <article className="card">
          <PersonRow user={user}>
            <RelationButton user={user} relation={relation} />
          </PersonRow>
        </article>
      )}
    </PagedList>
  );
}
