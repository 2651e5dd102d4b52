import { Redirect, Route, Switch } from "wouter";
import { ConnectionNotice } from "./components/shell/ConnectionNotice";
import { Header } from "./components/shell/Header";
import { Confirmation } from "./components/ui/Confirmation";
import { NotFound } from "./components/ui/Status";
import { BookmarksPage } from "./pages/BookmarksPage";
import { GroupPage } from "./pages/GroupPage";
import { GroupsPage } from "./pages/GroupsPage";
import { HomePage } from "./pages/HomePage";
import { NotificationsPage } from "./pages/NotificationsPage";
import { PostPage } from "./pages/PostPage";
import { QuestionsPage } from "./pages/QuestionsPage";
import { SearchPage } from "./pages/SearchPage";
import { SettingsPage } from "./pages/SettingsPage";
import { SignInPage } from "./pages/SignInPage";
import { SignUpPage } from "./pages/SignUpPage";
import { TopicPage } from "./pages/TopicPage";
import { UserPage } from "./pages/UserPage";
import { WelcomePage } from "./pages/WelcomePage";
import { usePlace } from "./place";
import { useToken } from "./token";
import { useReturnTo } from "./useReturnTo";
import { useFetchViewer } from "./useViewer";

// The server answers these paths with the app: a new one goes into app.go too.
export function App() {
  const signedIn = useToken() !== null;
  const main = usePlace();
  const returnTo = useReturnTo();
  useFetchViewer();
  const toSignIn = <Redirect to="/sign-in" state={returnTo} replace />;
  const back = <Redirect to={returnTo} replace />;
  return (
    <>
      <a className="skip" href="#main">
        Skip to content
      </a>
      <Header />
      <main ref={main} id="main" className="stack" tabIndex={-1}>
        <Switch>
          <Route path="/">{signedIn ? <HomePage /> : <WelcomePage />}</Route>
          <Route path="/questions">
            <QuestionsPage />
          </Route>
          <Route path="/search">
            <SearchPage />
          </Route>
          <Route path="/groups">
            <GroupsPage />
          </Route>
          <Route path="/groups/:id">{({ id }) => <GroupPage key={id} id={id} />}</Route>
          <Route path="/topics/:id">{({ id }) => <TopicPage key={id} id={id} />}</Route>
          <Route path="/posts/:id">{({ id }) => <PostPage key={id} id={id} />}</Route>
          <Route path="/users/:id/:tab?">{({ id, tab }) => <UserPage key={id} id={id} tab={tab} />}</Route>
          <Route path="/notifications">{signedIn ? <NotificationsPage /> : toSignIn}</Route>
          <Route path="/bookmarks">{signedIn ? <BookmarksPage /> : toSignIn}</Route>
          <Route path="/settings">{signedIn ? <SettingsPage /> : toSignIn}</Route>
          <Route path="/sign-in">{signedIn ? back : <SignInPage />}</Route>
          <Route path="/sign-up">{signedIn ? back : <SignUpPage />}</Route>
          <Route>
            <NotFound>There is no such page.</NotFound>
          </Route>
        </Switch>
      </main>
      <ConnectionNotice />
      <Confirmation />
    </>
  );
}
