import { Redirect, Route, Switch } from "wouter";
import { Header } from "./components/Header";
import { Empty } from "./components/Status";
import { HomePage } from "./pages/HomePage";
import { NotificationsPage } from "./pages/NotificationsPage";
import { PostPage } from "./pages/PostPage";
import { QuestionsPage } from "./pages/QuestionsPage";
import { SignInPage } from "./pages/SignInPage";
import { SignUpPage } from "./pages/SignUpPage";
import { UserPage } from "./pages/UserPage";
import { WelcomePage } from "./pages/WelcomePage";
import { useToken } from "./token";

// The server answers these paths with the app: a new one goes into app.go too.
export function App() {
  const signedIn = useToken() !== null;
  return (
    <>
      <a className="skip" href="#main">
        Skip to content
      </a>
      <Header />
      <main id="main" className="stack" tabIndex={-1}>
        <Switch>
          <Route path="/">{signedIn ? <HomePage /> : <WelcomePage />}</Route>
          <Route path="/questions" component={QuestionsPage} />
          <Route path="/posts/:id">{({ id }) => <PostPage key={id} id={id} />}</Route>
          <Route path="/users/:id/:tab?">{({ id, tab }) => <UserPage key={id} id={id} tab={tab} />}</Route>
          <Route path="/notifications">
            {signedIn ? <NotificationsPage /> : <Redirect to="/sign-in" replace />}
          </Route>
          <Route path="/sign-in">{signedIn ? <Redirect to="/" replace /> : <SignInPage />}</Route>
          <Route path="/sign-up">{signedIn ? <Redirect to="/" replace /> : <SignUpPage />}</Route>
          <Route>
            <Empty>There is no such page.</Empty>
          </Route>
        </Switch>
      </main>
    </>
  );
}
