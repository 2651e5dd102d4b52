import { submit } from "../../form";

interface Props {
  name: string;
  text: string;
  autoFocus?: boolean;
  onSearch: (text: string) => void;
}

export function SearchBox({ name, text, autoFocus, onSearch }: Props) {
  return (
    <form className="row search" role="search" onSubmit={submit((field) => onSearch(field("text").trim()))}>
      <input
        className="grow"
        name="text"
        type="search"
        aria-label={name}
        placeholder={name}
        defaultValue={text}
        maxLength={100}
        dir="auto"
        autoFocus={autoFocus}
      />
      <button>Search</button>
    </form>
  );
}
