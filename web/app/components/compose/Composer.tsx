import { useAction } from "../../apollo/useAction";
import { submit } from "../../form";
import { lines } from "../../format";
import { graphql } from "../../generated";
import { useMentions } from "../../mentions";
import { useDraft } from "../../useDraft";
import { Choice } from "../ui/Choice";
import { ErrorNote } from "../ui/Status";
import { AudienceField } from "./AudienceField";
import { blankDraft, inputOf, type PostDraft } from "./postDraft";
import { PostFields } from "./PostFields";

const PublishBlog = graphql(`
  mutation PublishBlog($input: PublishBlogInput!) {
    publishBlog(input: $input) {
      __typename
    }
  }
`);

const AskQuestion = graphql(`
  mutation AskQuestion($input: AskQuestionInput!) {
    askQuestion(input: $input) {
      __typename
    }
  }
`);

interface Props {
  /** A topic that the post starts with. */
  topic?: { id: string; name: string };
  /** The group to publish in. */
  group?: { id: string; isPrivate: boolean };
  onPublished?: () => void;
}

/** Publishes a blog or a question. */
export function Composer({ topic, group, onPublished }: Props) {
  const form = useDraft<PostDraft>(`new post in ${(topic ?? group)?.id ?? "the feed"}`, {
    ...blankDraft,
    topics: topic ? [topic] : [],
  });
  const { draft } = form;
  const mentions = useMentions();
  const publishing = useAction();
  const loading = mentions.loading || publishing.loading;

  const send = submit(async () => {
    const mentionIds = await mentions.findIds(draft.content);
    if (!mentionIds) return;
    const { title, idempotencyKey } = draft;
    const input = { ...inputOf(draft), mentionIds, groupId: group?.id, idempotencyKey };
    const published = await (draft.kind === "Blog"
      ? publishing.run(PublishBlog, {
          input: { ...input, title: title || null, imageUrls: lines(draft.images) },
        })
      : publishing.run(AskQuestion, { input: { ...input, title } }));
    if (!published) return;
    form.discard();
    onPublished?.();
  });

  return (
    <form className="card" aria-label="New post" onSubmit={send}>
      <PostFields form={form} readOnly={loading} />
      <ErrorNote error={mentions.error ?? publishing.error} />
      <div className="row">
        <Choice
          name="Kind of post"
          options={["Blog", "Question"]}
          value={draft.kind}
          onChange={(kind) => loading || form.change({ kind })}
        />
        <div className="row push">
          <AudienceField form={form} group={group} />
          <button className="primary" disabled={loading}>
            Publish
          </button>
        </div>
      </div>
    </form>
  );
}
