import { Link } from "wouter";
import { DemoButton } from "../components/DemoButton";
import { ErrorNote } from "../components/Status";
import { submit } from "../form";
import { useSignIn } from "../useSignIn";

export function SignInPage() {
  const { signIn, loading, error } = useSignIn();
  const send = submit((field) => signIn({ handle: field("handle"), password: field("password") }));
  return (
    <form className="card narrow" onSubmit={send}>
      <h1>Sign in</h1>
      <label>
        Handle
        <input name="handle" autoComplete="username" autoCapitalize="none" required autoFocus />
      </label>
      <label>
        Password
        <input name="password" type="password" autoComplete="current-password" required />
      </label>
      <ErrorNote error={error} />
      <button disabled={loading}>Sign in</button>
      <DemoButton />
      <p className="muted">
        New here? <Link href="/sign-up">Create an account</Link>
      </p>
    </form>
  );
}
