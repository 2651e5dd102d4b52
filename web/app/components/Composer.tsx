import { useMutation } from "@apollo/client/react";
import { useState } from "react";
import { submit } from "../form";
import { graphql } from "../generated";
import { Choice } from "./Choice";
import { ErrorNote } from "./Status";

const PublishBlog = graphql(`
  mutation PublishBlog($title: String!, $content: String!) {
    result: publishBlog(input: { title: $title, content: $content }) {
      __typename
    }
  }
`);

const AskQuestion = graphql(`
  mutation AskQuestion($title: String!, $content: String!) {
    result: askQuestion(input: { title: $title, content: $content }) {
      __typename
    }
  }
`);

export function Composer() {
  const [kind, setKind] = useState<"Blog" | "Question">("Blog");
  const blog = useMutation(PublishBlog);
  const question = useMutation(AskQuestion);
  const [publish, { client, loading, error }] = kind === "Blog" ? blog : question;

  const send = submit(async (field, form) => {
    const { data } = await publish({ variables: { title: field("title"), content: field("content") } });
    if (!data) return;
    form.reset();
    // A read that starts after the reply always has the new post, so refetching is enough.
    client.cache.evict({ fieldName: "feed" });
  });

  return (
    <form className="card composer" aria-label="New post" onSubmit={send}>
      <input
        name="title"
        aria-label="Title"
        placeholder={kind === "Blog" ? "Title" : "Your question"}
        dir="auto"
        autoComplete="off"
        required
      />
      <textarea
        name="content"
        aria-label="Text"
        placeholder={kind === "Blog" ? "What is new?" : "Any details"}
        dir="auto"
      />
      <ErrorNote error={error} />
      <div className="row">
        <Choice name="Kind of post" options={["Blog", "Question"]} value={kind} onChange={setKind} />
        <span className="grow" />
        <button className="primary" disabled={loading}>
          Publish
        </button>
      </div>
    </form>
  );
}
