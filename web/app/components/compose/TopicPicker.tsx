import { skipToken, useQuery } from "@apollo/client/react";
import { useState } from "react";
import { ignoreEnter } from "../../form";
import { graphql } from "../../generated";
import { usePopular } from "../../usePopular";
import { ErrorNote } from "../ui/Status";
import type { PostDraft } from "./postDraft";

const FindTopics = graphql(`
  query FindTopics($text: String!) {
    searchTopics(text: $text, first: 8) {
      id
      name
    }
  }
`);

const maxTopics = 10;

type Topics = PostDraft["topics"];

/** Chooses a post's topics from the popular ones, or from those that a search finds. */
export function TopicPicker({ topics, onChange }: { topics: Topics; onChange: (topics: Topics) => void }) {
  const [text, setText] = useState("");
  const popular = usePopular();
  const search = useQuery(FindTopics, text.trim() ? { variables: { text } } : skipToken);
  const found = text.trim() ? search.data?.searchTopics : popular.topics;
  const isChosen = (id: string) => topics.some((topic) => topic.id === id);
  const offered = [...topics.filter(({ id }) => !found?.some((topic) => topic.id === id)), ...(found ?? [])];

  function toggle({ id, name }: Topics[number]) {
    onChange(isChosen(id) ? topics.filter((topic) => topic.id !== id) : [...topics, { id, name }]);
  }

  return (
    <>
      <label>
        Topics
        <input
          type="search"
          placeholder="Find a topic"
          value={text}
          maxLength={100}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={ignoreEnter}
        />
      </label>
      <div className="row tags">
        {offered.map((topic) => (
          <button
            key={topic.id}
            type="button"
            className="chip"
            aria-pressed={isChosen(topic.id)}
            disabled={!isChosen(topic.id) && topics.length >= maxTopics}
            onClick={() => toggle(topic)}
          >
            {topic.name}
          </button>
        ))}
        {text.trim() && found?.length === 0 && <span className="muted">No topic matches.</span>}
      </div>
      <ErrorNote error={search.error} />
    </>
  );
}
