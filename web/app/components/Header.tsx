import { useMutation } from "@apollo/client/react";
import { Link } from "wouter";
import { graphql } from "../generated";
import icon from "../icon.svg";
import { setToken, useToken } from "../token";
import { useViewer } from "../useViewer";
import { Avatar } from "./Avatar";
import { Bell } from "./Bell";
import { Icon } from "./Icon";
import { NavLink } from "./NavLink";

const SignOut = graphql(`
  mutation SignOut {
    signOut {
      revoked
    }
  }
`);

export function Header() {
  const signedIn = useToken() !== null;
  const viewer = useViewer();
  const [signOut] = useMutation(SignOut);
  return (
    <header className="header">
      <nav aria-label="Main">
        <Link className="brand" href="/" aria-label="Feedline">
          <img src={icon} alt="" />
          <span>Feedline</span>
        </Link>
        <NavLink href="/">Home</NavLink>
        <NavLink href="/questions">Questions</NavLink>
        <span className="grow" />
        {viewer && (
          <>
            <Bell unread={viewer.unreadNotificationCount ?? 0} />
            <Link href={`/users/${viewer.id}`} aria-label="Your profile" title="Your profile">
              <Avatar user={viewer} />
            </Link>
          </>
        )}
        {signedIn ? (
          <button
            className="quiet"
            aria-label="Sign out"
            title="Sign out"
            onClick={() => void signOut().then(() => setToken(null))}
          >
            <Icon name="leave" />
          </button>
        ) : (
          <Link className="button" href="/sign-in">
            Sign in
          </Link>
        )}
      </nav>
    </header>
  );
}
