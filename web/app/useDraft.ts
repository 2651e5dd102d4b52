import { useReactiveVar } from "@apollo/client/react";
import type { ChangeEventHandler } from "react";
import { sessionVar } from "./sessionVar";
import { onTokenChange } from "./token";

type Drafts = Record<string, object | undefined>;

const drafts = sessionVar<Drafts>("drafts", {});

/** When a session ends by itself, its drafts wait here for the same user to sign in again. */
const waiting = sessionVar<{ userId?: string; drafts?: Drafts }>("waitingDrafts", {});

onTokenChange(() => {
  waiting({ ...waiting(), drafts: { ...waiting().drafts, ...drafts() } });
  drafts({});
});

/** Says whose the drafts are from now on, and brings back those that were waiting for that user. */
export function claimDrafts(userId: string) {
  if (waiting().userId === userId) drafts({ ...waiting().drafts, ...drafts() });
  waiting({ userId });
}

export const discardAllDrafts = () => drafts({});

type TextField<Fields> = { [Name in keyof Fields]: Fields[Name] extends string ? Name : never }[keyof Fields];

export interface Form<Fields> {
  /**
   * `idempotencyKey` changes with the fields. So sending a draft again after a lost reply makes no second
   * post, and the server never answers a changed draft with the old post.
   */
  draft: Fields & { idempotencyKey?: string };
  change: (fields: Partial<Fields>) => void;
  /** Returns props for the input of a field. */
  bind: (field: TextField<Fields>) => { value: string; onChange: ChangeEventHandler<{ value: string }> };
  discard: () => void;
}

/** The fields of a form, kept through navigation and reloads until `discard` or a sign-out. */
export function useDraft<Fields extends object>(name: string, initial: Fields): Form<Fields> {
  const draft = { ...initial, ...useReactiveVar(drafts)[name] };

  function change(fields: object) {
    // crypto.randomUUID is missing on plain HTTP.
    const idempotencyKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
    drafts({ ...drafts(), [name]: { ...drafts()[name], ...fields, idempotencyKey } });
  }

  return {
    draft,
    change,
    bind: (field) => ({
      value: draft[field] as string,
      onChange: (event) => change({ [field]: event.target.value }),
    }),
    discard: () => drafts({ ...drafts(), [name]: undefined }),
  };
}
