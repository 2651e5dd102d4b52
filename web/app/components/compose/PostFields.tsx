import { useRef, type KeyboardEvent } from "react";
import type { Form } from "../../useDraft";
import type { PostDraft } from "./postDraft";
import { PostOptions } from "./PostOptions";

interface Props {
  form: Form<PostDraft>;
  /** The post that is edited. */
  saved?: { hasTitle: boolean; expiresAt: string | null };
  readOnly: boolean;
}

/** The inputs of a post that is being written or edited. */
export function PostFields({ form, saved, readOnly }: Props) {
  const { draft, bind } = form;
  const text = useRef<HTMLTextAreaElement>(null);
  // A title that a blog has cannot be taken off.
  const needsTitle = draft.kind === "Question" || saved?.hasTitle;

  // Enter would otherwise publish a post that has only a title. In an input method, it picks a word.
  function goOnAtEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    text.current?.focus();
  }

  return (
    <>
      {draft.kind !== "Comment" && (
        <input
          {...bind("title")}
          aria-label="Title"
          placeholder={
            draft.kind === "Question" ? "Your question" : needsTitle ? "Title" : "Title (optional)"
          }
          dir="auto"
          autoComplete="off"
          readOnly={readOnly}
          required={needsTitle}
          onKeyDown={goOnAtEnter}
        />
      )}
      <textarea
        {...bind("content")}
        ref={text}
        aria-label="Text"
        placeholder={draft.kind === "Question" ? "Any details" : "What is new?"}
        dir="auto"
        readOnly={readOnly}
        required={!needsTitle && !draft.title && !draft.images}
        autoFocus={!!saved}
      />
      {draft.kind !== "Comment" && (
        <PostOptions form={form} expiresAt={saved?.expiresAt} disabled={readOnly} />
      )}
    </>
  );
}
