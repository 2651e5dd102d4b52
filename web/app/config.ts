interface Config {
  /** Set where the demo community is loaded. */
  demo?: { handle: string; password: string } | null;
  /** The playground's examples. */
  tabs?: { query: string; variables?: string }[];
}

/** What the Feedline server wrote into the page. It is empty under Vite's dev server. */
export const config = JSON.parse(document.getElementById("feedline-config")?.textContent ?? "{}") as Config;
