import { useLocation } from "wouter";
import { useAction } from "../../apollo/useAction";
import { graphql } from "../../generated";
import type { GroupFormFragment } from "../../generated/graphql";
import { confirmed } from "../ui/Confirmation";
import { PassingError } from "../ui/Status";
import { GroupForm } from "./GroupForm";

const DeleteGroup = graphql(`
  mutation DeleteGroup($id: ID!) {
    deleteGroup(id: $id) {
      deletedId
    }
  }
`);

export function GroupSettings({ group }: { group: GroupFormFragment }) {
  const [, navigate] = useLocation();
  const { run, error } = useAction();

  async function remove() {
    const text = "Its posts are deleted with it, and nothing can be brought back.";
    if (!(await confirmed({ title: `Delete ${group.name}?`, text, verb: "Delete" }))) return;
    if (await run(DeleteGroup, { id: group.id })) navigate("/groups", { replace: true });
  }

  return (
    <section className="card" aria-label="Settings">
      <GroupForm group={group}>
        <button type="button" className="danger" onClick={() => void remove()}>
          Delete group
        </button>
      </GroupForm>
      <PassingError error={error} />
    </section>
  );
}
