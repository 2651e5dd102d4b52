import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { useAction } from "../../apollo/useAction";
import { submit } from "../../form";
import { graphql } from "../../generated";
import type { GroupFormFragment } from "../../generated/graphql";
import { pathOf } from "../../paths";
import { useDraft } from "../../useDraft";
import { Check } from "../ui/Check";
import { ErrorNote } from "../ui/Status";

graphql(`
  fragment GroupForm on Group {
    ...GroupCard
    onlyAdminsPost
  }
`);

const CreateGroup = graphql(`
  mutation CreateGroup($isPrivate: Boolean!, $input: GroupInput!) {
    result: createGroup(isPrivate: $isPrivate, input: $input) {
      group {
        ...GroupForm
      }
    }
  }
`);

const EditGroup = graphql(`
  mutation EditGroup($id: ID!, $input: GroupInput!) {
    result: editGroup(id: $id, input: $input) {
      group {
        ...GroupForm
      }
    }
  }
`);

/** Edits a group, or without one makes a new group. `children` are more buttons. */
export function GroupForm({ group, children }: { group?: GroupFormFragment; children: ReactNode }) {
  const [, navigate] = useLocation();
  const { run, loading, error } = useAction();
  const { draft, bind, change, discard } = useDraft(group?.id ?? "new group", {
    name: group?.name ?? "",
    description: group?.description ?? "",
    onlyAdminsPost: group?.onlyAdminsPost ?? false,
    isPrivate: false,
  });

  const save = submit(async () => {
    const { name, description, onlyAdminsPost, isPrivate } = draft;
    const input = { name, description: description || null, onlyAdminsPost };
    const data = await (group
      ? run(EditGroup, { id: group.id, input })
      : run(CreateGroup, { isPrivate, input }));
    if (!data) return;
    discard();
    navigate(pathOf(data.result.group));
  });

  return (
    <form className="stack" onSubmit={save}>
      <label>
        Name
        <input {...bind("name")} dir="auto" autoComplete="off" required />
      </label>
      <label>
        Description
        <textarea {...bind("description")} dir="auto" />
      </label>
      {!group && (
        <Check checked={draft.isPrivate} onChange={(isPrivate) => change({ isPrivate })}>
          Private: admins approve each member, and only members see its posts. This cannot be changed later.
        </Check>
      )}
      <Check checked={draft.onlyAdminsPost} onChange={(onlyAdminsPost) => change({ onlyAdminsPost })}>
        Only admins can post
      </Check>
      <ErrorNote error={error} />
      <div className="row end">
        {children}
        <button className="primary" disabled={loading}>
          {group ? "Save" : "Create group"}
        </button>
      </div>
    </form>
  );
}
