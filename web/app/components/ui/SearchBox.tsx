import { useEffect, useRef } from "react";
import { submit } from "../../form";
import { Icon } from "./Icon";

interface Props {
  name: string;
  text: string;
  autoFocus?: boolean;
  onSearch: (text: string) => void;
}

export function SearchBox({ name, text, autoFocus, onSearch }: Props) {
  const input = useRef<HTMLInputElement>(null);
  // Going back changes the text too.
  useEffect(() => {
    if (input.current) input.current.value = text;
  }, [text]);
  return (
    <form className="row search" role="search" onSubmit={submit((field) => onSearch(field("text").trim()))}>
      <input
        ref={input}
        className="grow"
        name="text"
        type="search"
        aria-label={name}
        placeholder={name}
        maxLength={100}
        dir="auto"
        autoFocus={autoFocus}
      />
      <button className="round" aria-label="Search" title="Search">
        <Icon name="search" />
      </button>
    </form>
  );
}
