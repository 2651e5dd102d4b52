// Inlined into gqlgen's page, which stands in for the playground in a binary built without Node.
// It gives that page the example tabs, and sends the token of the last sign-in with each of them.
/* global GraphiQL, document, fetch, localStorage, window */
window.feedlineProps = (url, subscriptionUrl) => {
  const send = GraphiQL.createFetcher({
    url,
    subscriptionUrl,
    enableIncrementalDelivery: false,
    async fetch(...request) {
      const response = await fetch(...request);
      const { data, errors } = await response.clone().json();
      const issued = (data?.signIn ?? data?.signUp ?? data?.changePassword)?.token;
      if (issued) localStorage.setItem("feedline.token", issued);
      // This page has no sign-out button, and a dead token would fail even the public examples.
      if (errors?.[0]?.extensions?.code === "UNAUTHENTICATED") localStorage.removeItem("feedline.token");
      return response;
    },
  });
  return {
    defaultTabs: JSON.parse(document.getElementById("feedline-config").textContent).tabs,
    fetcher(params, options) {
      const token = params.operationName !== "IntrospectionQuery" && localStorage.getItem("feedline.token");
      const own = Object.keys(options?.headers ?? {}).some((name) => name.toLowerCase() === "authorization");
      const headers =
        token && !own ? { ...options?.headers, Authorization: `Bearer ${token}` } : options?.headers;
      return send(params, { ...options, headers });
    },
  };
};
