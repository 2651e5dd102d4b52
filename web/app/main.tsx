import { ApolloProvider } from "@apollo/client/react";
import { StrictMode, useMemo } from "react";
import { createRoot } from "react-dom/client";
import { createClient } from "./apollo/client";
import { App } from "./App";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/overlays.css";
import { useToken } from "./token";

/** Each token gets its own client, so no cached data, late reply or socket outlives a sign-out. */
function Root() {
  const token = useToken();
  const client = useMemo(() => createClient(token), [token]);
  return (
    <ApolloProvider client={client} key={token}>
      <App />
    </ApolloProvider>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Root />
  </StrictMode>,
);
