import { GraphiQL } from "graphiql";
import "graphiql/style.css";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { config } from "../app/config";
import { setToken, useToken } from "../app/token";
import { fetcher, signIn } from "./fetcher";
import "./style.css";

/** Shows the token that every tab sends. It is the example app's too. */
function TokenBar() {
  const token = useToken();
  const [error, setError] = useState<Error>();
  const { demo } = config;
  return (
    <div className="graphiql-container token-bar">
      <label htmlFor="token">Authorization: Bearer</label>
      <input
        id="token"
        placeholder="Paste a token, or run the SignIn tab"
        spellCheck={false}
        autoComplete="off"
        value={token ?? ""}
        onChange={(event) => setToken(event.target.value.replace(/^\s*Bearer\s/, "").trim() || null)}
      />
      {token && <button onClick={() => setToken(null)}>Clear</button>}
      {!token && demo && (
        <button onClick={() => void signIn(demo).catch(setError)}>Sign in as {demo.handle}</button>
      )}
      {!token && error && <span role="alert">{error.message}</span>}
    </div>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <>
    <TokenBar />
    <GraphiQL fetcher={fetcher} defaultTabs={config.tabs} defaultEditorToolsVisibility="variables">
      <GraphiQL.Logo>Feedline</GraphiQL.Logo>
    </GraphiQL>
  </>,
);
