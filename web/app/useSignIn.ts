import { useMutation } from "@apollo/client/react";
import { graphql } from "./generated";
import type { SignInMutationVariables } from "./generated/graphql";
import { setToken } from "./token";

const SignIn = graphql(`
  mutation SignIn($handle: String!, $password: String!) {
    signIn(handle: $handle, password: $password) {
      token
    }
  }
`);

export function useSignIn() {
  const [send, { loading, error }] = useMutation(SignIn);
  async function signIn(variables: SignInMutationVariables) {
    const { data } = await send({ variables });
    if (data) setToken(data.signIn.token);
  }
  return { signIn, loading, error };
}
