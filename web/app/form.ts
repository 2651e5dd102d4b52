import type { KeyboardEvent, SubmitEvent } from "react";

/** Makes an onSubmit handler that hands `action` a reader of the form's text fields. */
export function submit(action: (field: (name: string) => string) => unknown) {
  return (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const values = new FormData(event.currentTarget);
    action((name) => values.get(name) as string);
  };
}

/** An onKeyDown handler for a field in which Enter must not send the form. */
export function ignoreEnter(event: KeyboardEvent) {
  if (event.key === "Enter") event.preventDefault();
}
