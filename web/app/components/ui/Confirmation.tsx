import { makeVar } from "@apollo/client";
import { useReactiveVar } from "@apollo/client/react";
import { Dialog } from "./Dialog";

interface Question {
  title: string;
  /** What will follow from it. */
  text: string;
  /** The name of the button that agrees. */
  verb: string;
}

const pending = makeVar<(Question & { resolve: (agreed: boolean) => void }) | null>(null);

// Going back leaves the page that asked.
addEventListener("popstate", (event) => event.isTrusted && answer(false));

function answer(agreed: boolean) {
  pending()?.resolve(agreed);
  pending(null);
}

/** Asks before something that is hard to undo, and reports whether the user agrees. */
export const confirmed = (question: Question) =>
  new Promise<boolean>((resolve) => pending({ ...question, resolve }));

/** Shows the question of `confirmed`. The app has one. */
export function Confirmation() {
  const question = useReactiveVar(pending);
  if (!question) return null;
  return (
    <Dialog title={question.title} onClose={() => answer(false)}>
      <p>{question.text}</p>
      <div className="row end">
        <button onClick={() => answer(false)}>Cancel</button>
        <button className="danger" onClick={() => answer(true)}>
          {question.verb}
        </button>
      </div>
    </Dialog>
  );
}
