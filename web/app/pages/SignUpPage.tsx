import { useMutation } from "@apollo/client/react";
import { Link } from "wouter";
import { ErrorNote } from "../components/ui/Status";
import { Title } from "../components/ui/Title";
import { submit } from "../form";
import { graphql } from "../generated";
import { setToken } from "../token";
import { useReturnTo } from "../useReturnTo";

const SignUp = graphql(`
  mutation SignUp($input: SignUpInput!) {
    signUp(input: $input) {
      token
    }
  }
`);

export function SignUpPage() {
  const [signUp, { loading, error }] = useMutation(SignUp);
  const returnTo = useReturnTo();
  const send = submit(async (field) => {
    const input = { handle: field("handle"), password: field("password"), name: field("name") || null };
    const { data } = await signUp({ variables: { input } });
    if (data) setToken(data.signUp.token);
  });
  return (
    <form className="card narrow" onSubmit={send}>
      <Title>Create an account</Title>
      <h1>Create an account</h1>
      <label>
        Handle
        <input name="handle" autoComplete="username" autoCapitalize="none" required autoFocus />
      </label>
      <label>
        Name (optional)
        <input name="name" autoComplete="name" dir="auto" />
      </label>
      <label>
        Password (8 characters or more)
        <input name="password" type="password" autoComplete="new-password" minLength={8} required />
      </label>
      <ErrorNote error={error} />
      <button className="primary" disabled={loading}>
        Sign up
      </button>
      <p className="muted">
        Have one already?{" "}
        <Link href="/sign-in" state={returnTo} replace>
          Sign in
        </Link>
      </p>
    </form>
  );
}
