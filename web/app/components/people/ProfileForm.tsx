import { useMutation } from "@apollo/client/react";
import { useLocation } from "wouter";
import { submit } from "../../form";
import { graphql } from "../../generated";
import type { AvatarFragment } from "../../generated/graphql";
import { useDraft } from "../../useDraft";
import { Check } from "../ui/Check";
import { ErrorNote } from "../ui/Status";

const UpdateProfile = graphql(`
  mutation UpdateProfile($input: UpdateProfileInput!) {
    updateProfile(input: $input) {
      user {
        ...Avatar
        bio
        isPrivate
      }
    }
  }
`);

export function ProfileForm({ user }: { user: AvatarFragment & { bio: string | null; isPrivate: boolean } }) {
  const [, navigate] = useLocation();
  const [updateProfile, { loading, error }] = useMutation(UpdateProfile);
  const { draft, bind, change, discard } = useDraft("profile", {
    handle: user.handle,
    // The handle stands in for a name that is not set, and should go on doing so when it changes.
    name: user.name === user.handle ? "" : user.name,
    avatarUrl: user.avatarUrl ?? "",
    bio: user.bio ?? "",
    isPrivate: user.isPrivate,
  });

  function close() {
    discard();
    navigate(`/users/${user.id}`);
  }

  const save = submit(async () => {
    const { handle, name, avatarUrl, bio, isPrivate } = draft;
    const input = { handle, name: name || null, avatarUrl: avatarUrl || null, bio: bio || null, isPrivate };
    const { data } = await updateProfile({ variables: { input } });
    if (data) close();
  });

  return (
    <form className="card" aria-label="Your profile" onSubmit={save}>
      <label>
        Handle
        <input {...bind("handle")} autoCapitalize="none" required />
      </label>
      <label>
        Name
        <input {...bind("name")} autoComplete="name" dir="auto" />
      </label>
      <label>
        Address of your picture
        <input {...bind("avatarUrl")} type="url" placeholder="https://…" />
      </label>
      <label>
        About you
        <textarea {...bind("bio")} dir="auto" />
      </label>
      <Check checked={draft.isPrivate} onChange={(isPrivate) => change({ isPrivate })}>
        Private account: only followers see your posts, and you approve each new one
      </Check>
      <ErrorNote error={error} />
      <div className="row end">
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button className="primary" disabled={loading}>
          Save
        </button>
      </div>
    </form>
  );
}
