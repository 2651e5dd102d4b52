import { makeVar } from "@apollo/client";
import { useMutation, useReactiveVar } from "@apollo/client/react";
import { isOutage } from "../../apollo/errors";
import { graphql } from "../../generated";
import { onTokenChange, setToken } from "../../token";
import { discardAllDrafts } from "../../useDraft";
import { Icon } from "../ui/Icon";

const SignOut = graphql(`
  mutation SignOut {
    signOut {
      revoked
    }
  }
`);

/** Outside React, since signing out replaces every component. */
const notRevoked = makeVar(false);
onTokenChange(() => notRevoked(false));

/** Forgets the token at once, whatever the server does, and asks the server to revoke it. */
export function SignOutButton() {
  // With keepalive, closing the tab does not cancel the request.
  const [revoke] = useMutation(SignOut, { context: { fetchOptions: { keepalive: true } } });

  async function signOut() {
    const revoking = revoke();
    discardAllDrafts();
    setToken(null);
    const { error } = await revoking;
    if (error && isOutage(error)) notRevoked(true);
  }

  return (
    <button className="quiet" aria-label="Sign out" title="Sign out" onClick={() => void signOut()}>
      <Icon name="leave" />
    </button>
  );
}

export function SignOutWarning() {
  if (!useReactiveVar(notRevoked)) return null;
  return (
    <p className="error" role="alert">
      You are signed out in this browser, but the server did not confirm that the session has ended.
      <button onClick={() => notRevoked(false)}>Close</button>
    </p>
  );
}
