import { Link } from "wouter";
import icon from "../../icon.svg";
import { useToken } from "../../token";
import { useReturnTo } from "../../useReturnTo";
import { useViewer } from "../../useViewer";
import { Avatar } from "../people/Avatar";
import { Icon } from "../ui/Icon";
import { NavLink } from "../ui/NavLink";
import { Bell } from "./Bell";
import { SignOutButton, SignOutWarning } from "./SignOutButton";

export function Header() {
  const signedIn = useToken() !== null;
  const viewer = useViewer();
  const returnTo = useReturnTo();
  return (
    <header className="header">
      <nav aria-label="Main">
        <Link className="brand" href="/" aria-label="Feedline">
          <img src={icon} alt="" />
          <span>Feedline</span>
        </Link>
        <NavLink href="/">
          <Icon name="home" />
          <span>Home</span>
        </NavLink>
        <NavLink href="/questions">
          <Icon name="question" />
          <span>Questions</span>
        </NavLink>
        <NavLink href="/groups">
          <Icon name="group" />
          <span>Groups</span>
        </NavLink>
        <span className="grow" />
        <Link className="button quiet" href="/search" aria-label="Search" title="Search">
          <Icon name="search" />
        </Link>
        {viewer && (
          <>
            <Link className="button quiet" href="/bookmarks" aria-label="Bookmarks" title="Bookmarks">
              <Icon name="bookmark" />
            </Link>
            <Bell unread={viewer.unreadNotificationCount ?? 0} />
            <Link href={`/users/${viewer.id}`} aria-label="Your profile" title="Your profile">
              <Avatar user={viewer} />
            </Link>
          </>
        )}
        {signedIn ? (
          <SignOutButton />
        ) : (
          <Link className="button" href="/sign-in" state={returnTo}>
            Sign in
          </Link>
        )}
      </nav>
      {!signedIn && <SignOutWarning />}
    </header>
  );
}
