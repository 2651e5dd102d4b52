import { Link } from "wouter";
import { DemoButton } from "../components/shell/DemoButton";
import { ErrorNote } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { submit } from "../form";
import { useReturnTo } from "../useReturnTo";
import { useSignIn } from "../useSignIn";

export function SignInPage() {
  const { signIn, loading, error } = useSignIn();
  const returnTo = useReturnTo();
  const send = submit((field) => signIn({ handle: field("handle"), password: field("password") }));
  return (
    <form className="card narrow" onSubmit={send}>
      <Title>Sign in</Title>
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
        New here?{" "}
        <Link href="/sign-up" state={returnTo} replace>
          Create an account
        </Link>
      </p>
    </form>
  );
}
