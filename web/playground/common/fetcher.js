import { endpoint, fetchKeepingToken, getToken, readReply } from "./token.js";

/** @import { createGraphiQLFetcher, Fetcher, FetcherParams } from "@graphiql/toolkit" */

/**
 * Returns a fetcher that sends the kept token, unless a tab has an Authorization header of its own.
 * @param {typeof createGraphiQLFetcher} create
 * @returns {Fetcher}
 */
export function createFetcher(create) {
  const send = create({
    url: endpoint,
    subscriptionUrl: endpoint.replace(/^http/, "ws"),
    enableIncrementalDelivery: false,
    fetch: fetchKeepingPost,
  });
  return async (params, options) => {
    // The schema is public, and must load even when the kept token has expired.
    const token = params.operationName !== "IntrospectionQuery" && getToken();
    const own = Object.keys(options?.headers ?? {}).some((name) => name.toLowerCase() === "authorization");
    const headers =
      token && !own ? { ...options?.headers, Authorization: `Bearer ${token}` } : options?.headers;
    const result = await send(withPostId(withHandle(params)), { ...options, headers });
    return Symbol.asyncIterator in result ? startingWithHint(explainingDrops(result)) : result;
  };
}

/**
 * Fills in the `$handle` that the examples leave open: a new one for SignUp, and that one for SignIn.
 * @param {FetcherParams} params
 */
function withHandle(params) {
  const { operationName } = params;
  if (operationName !== "SignUp" && operationName !== "SignIn") return params;
  /** @type {unknown} */
  const given = params.variables;
  const variables = { .../** @type {{ handle?: string | null } | undefined} */ (given) };
  if (operationName === "SignUp") {
    variables.handle ??= `newcomer-${Math.random().toString(36).slice(2, 8)}`;
    localStorage.setItem("feedline.handle", variables.handle);
  }
  variables.handle ??= localStorage.getItem("feedline.handle");
  return { ...params, variables };
}

/**
 * Keeps the id of the blog that a reply has published.
 * @param {RequestInfo | URL} url
 * @param {RequestInit} [init]
 */
async function fetchKeepingPost(url, init) {
  const response = await fetchKeepingToken(url, init);
  const id = (await readReply(response)).data?.publishBlog?.blog?.id;
  if (id) localStorage.setItem("feedline.postId", id);
  return response;
}

/**
 * Fills in the `$postId` that the examples leave open, with that of the last blog published.
 * @param {FetcherParams} params
 */
function withPostId(params) {
  if (!/\$postId\b/.test(params.query)) return params;
  /** @type {unknown} */
  const given = params.variables;
  const postId = localStorage.getItem("feedline.postId");
  return { ...params, variables: { postId, .../** @type {object | undefined} */ (given) } };
}

/**
 * The toolkit hands a failed socket's DOM event to `throw`, which GraphiQL shows as `{"isTrusted":true}`.
 * @template Result
 * @param {AsyncIterable<Result>} results
 */
function explainingDrops(results) {
  const generator = /** @type {AsyncGenerator<Result, undefined>} */ (results);
  const fail = generator.throw.bind(generator);
  const dropped = { message: "The connection to the server was lost. Run the subscription again." };
  // GraphiQL gets the error from `next`. Nobody awaits this promise.
  generator.throw = (error) =>
    fail(error instanceof Event ? dropped : error).catch(() => ({ done: true, value: undefined }));
  return generator;
}

/**
 * Makes a subscription's first result a hint, since GraphiQL shows only a spinner until it has one.
 * @template Result
 * @param {AsyncGenerator<Result, undefined>} generator
 */
function startingWithHint(generator) {
  const next = generator.next.bind(generator);
  const hint = [
    "Listening. Each event will show here.",
    "To cause one, open this page in a second",
    "window, and run the Publish tab there.",
  ];
  let hinted = false;
  generator.next = () => {
    if (hinted) return next();
    hinted = true;
    return Promise.resolve({ done: false, value: /** @type {Result} */ ({ hint }) });
  };
  return generator;
}
