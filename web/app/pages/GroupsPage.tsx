import { useState } from "react";
import { useLocation } from "wouter";
import { GroupCard } from "../components/group/GroupCard";
import { GroupForm } from "../components/group/GroupForm";
import { Followees } from "../components/people/Followees";
import { Dialog } from "../components/ui/Dialog";
import { SearchBox } from "../components/ui/SearchBox";
import { Section } from "../components/ui/Section";
import { Title } from "../components/ui/Title";
import { usePopular } from "../usePopular";
import { useRequireSignIn } from "../useRequireSignIn";
import { useViewer } from "../useViewer";

export function GroupsPage() {
  const viewer = useViewer();
  const requireSignIn = useRequireSignIn();
  const [, navigate] = useLocation();
  const [creating, setCreating] = useState(false);
  const others = usePopular().groups.filter((group) => !group.viewerIsFollowing);
  return (
    <>
      <Title>Groups</Title>
      <div className="row">
        <h1 className="grow">Groups</h1>
        <button className="primary" onClick={() => setCreating(requireSignIn())}>
          New group
        </button>
      </div>
      <SearchBox
        name="Find a group"
        text=""
        onSearch={(q) => navigate(`/search?${new URLSearchParams({ q, show: "groups" }).toString()}`)}
      />
      {viewer && (
        <section className="stack" aria-label="Your groups">
          <h2>Your groups</h2>
          <Followees id={viewer.id} kind="GROUP" />
        </section>
      )}
      <Section name="Groups to join" className="grid">
        {others.map((group) => (
          <GroupCard key={group.id} group={group} />
        ))}
      </Section>
      {creating && (
        <Dialog title="New group" onClose={() => setCreating(false)}>
          <GroupForm>
            <button type="button" onClick={() => setCreating(false)}>
              Cancel
            </button>
          </GroupForm>
        </Dialog>
      )}
    </>
  );
}
