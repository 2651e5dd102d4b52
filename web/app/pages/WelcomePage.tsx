import { Link } from "wouter";
import { DemoButton } from "../components/shell/DemoButton";
import { config } from "../config";
import { QuestionsPage } from "./QuestionsPage";

/** The home page of a visitor who is not signed in. */
export function WelcomePage() {
  return (
    <>
      <section className="card welcome">
        <h2>Follow people and questions</h2>
        <p>
          What they post lands in your home feed, live.
          {config.demo && " The people and posts of this demo are generated."}
        </p>
        <div className="row">
          <DemoButton />
          <Link className="button" href="/sign-up">
            Create an account
          </Link>
        </div>
      </section>
      <QuestionsPage title="Welcome" />
    </>
  );
}
