import type { Audience } from "../../generated/graphql";
import type { Form } from "../../useDraft";
import { useViewer } from "../../useViewer";
import { Options } from "../ui/Options";
import type { PostDraft } from "./postDraft";

/** Chooses who can see a post. A private group or account narrows what "everyone" means, and this says so. */
export function AudienceField({
  form,
  group,
}: {
  form: Form<PostDraft>;
  group?: { isPrivate: boolean } | null;
}) {
  const viewer = useViewer();
  const names: Record<Audience, string> = {
    EVERYONE: group?.isPrivate ? "Members" : viewer?.isPrivate ? "All you approve" : "Everyone",
    FOLLOWERS: "Followers",
    AUTHOR: "Only you",
  };
  return (
    <select {...form.bind("audience")} className="pill" aria-label="Who can see it" title="Who can see it">
      <Options names={names} />
    </select>
  );
}
