import { useState } from "react";
import { ignoreEnter } from "../../form";
import { count, fromNow, lines } from "../../format";
import type { Commenters } from "../../generated/graphql";
import type { Form } from "../../useDraft";
import { Options } from "../ui/Options";
import { labelsOf, type PostDraft } from "./postDraft";
import { TopicPicker } from "./TopicPicker";

const commenters: Record<Commenters, string> = {
  EVERYONE: "Everyone",
  FOLLOWERS: "Followers",
  NOBODY: "Nobody",
};

interface Props {
  form: Form<PostDraft>;
  /** When the post that is edited expires. */
  expiresAt: string | null | undefined;
  disabled: boolean;
}

/** What most posts do without. While it is folded away, its summary tells what has been chosen. */
export function PostOptions({ form: { draft, bind, change }, expiresAt, disabled }: Props) {
  const [open, setOpen] = useState(false);
  const images = draft.kind === "Blog" ? lines(draft.images).length : 0;
  const chosen = [
    ...draft.topics.map((topic) => topic.name),
    ...labelsOf(draft),
    draft.whoCanComment !== "EVERYONE" && "limited comments",
    draft.lifetime !== "never" && "disappears",
    images > 0 && count(images, "image"),
  ].filter(Boolean);

  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="muted">Options{chosen.length > 0 && `: ${chosen.join(", ")}`}</summary>
      {open && (
        <fieldset className="stack" disabled={disabled}>
          <TopicPicker topics={draft.topics} onChange={(topics) => change({ topics })} />
          <div className="fields">
            <label>
              Labels
              <input
                {...bind("labels")}
                placeholder="tip, event"
                autoCapitalize="none"
                onKeyDown={ignoreEnter}
              />
            </label>
            <label>
              Who can comment
              <select {...bind("whoCanComment")}>
                <Options names={commenters} />
              </select>
            </label>
            <label>
              Disappears
              <select {...bind("lifetime")}>
                {expiresAt && <option value="unchanged">As set, {fromNow(expiresAt)}</option>}
                <option value="never">Never</option>
                <Options names={{ 1: "After an hour", 24: "After a day", 168: "After a week" }} />
              </select>
            </label>
          </div>
          {draft.kind === "Blog" && (
            <label>
              Image addresses
              <textarea {...bind("images")} placeholder="https://… (one address on each line)" />
            </label>
          )}
        </fieldset>
      )}
    </details>
  );
}
