import type { Page } from "@playwright/test";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";

export const origin = process.env.FEEDLINE_TEST_URL ?? "";
export const endpoint = `${origin}/graphql`;

/** Runs a command beside the server under test, and gives what it printed. */
export async function feedline(...args: string[]) {
  const { stdout } = await promisify(execFile)(process.env.FEEDLINE_BIN ?? "", args);
  return stdout.trim();
}

export const bearer = (token: string) => ({ Authorization: `Bearer ${token}` });

export interface Reply<Data> {
  data?: Data | null;
  errors?: { message: string; extensions?: { code?: string } }[];
}

export async function post<Data>(body: object, token?: string) {
  const response = await fetch(endpoint, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && bearer(token)) },
    body: JSON.stringify(body),
  });
  return (await response.json()) as Reply<Data>;
}

/** Runs an operation that must succeed. */
export async function run<Data>(query: string, variables: object = {}, token?: string) {
  const { data, errors } = await post<Data>({ query, variables }, token);
  if (errors || !data) throw new Error(`${query} failed: ${JSON.stringify(errors)}`);
  return data;
}

/** A user of one test alone. */
export class User {
  private constructor(
    readonly id: string,
    readonly externalId: string,
    readonly token: string,
  ) {}

  static async create(name: string) {
    const externalId = randomUUID();
    const token = await feedline("token", externalId);
    const { updateProfile } = await run<{ updateProfile: { user: { id: string } } }>(
      "mutation ($name: String) { updateProfile(input: { name: $name }) { user { id } } }",
      { name },
      token,
    );
    return new User(updateProfile.user.id, externalId, token);
  }

  /** Gives the user a handle that no other test has, and returns it. */
  async takeHandle() {
    const handle = `u${this.externalId.slice(0, 8)}`;
    await this.act(`updateProfile(input: { handle: "${handle}" })`);
    return handle;
  }

  async follow(target: { id: string }) {
    await run("mutation ($id: ID!) { follow(targetId: $id) { changed } }", { id: target.id }, this.token);
  }

  async publish(title: string, content = "Some text.") {
    const { publishBlog } = await run<{ publishBlog: { blog: { id: string } } }>(
      "mutation ($input: PublishBlogInput!) { publishBlog(input: $input) { blog { id } } }",
      { input: { title, content } },
      this.token,
    );
    return publishBlog.blog;
  }

  async ask(title: string) {
    const { askQuestion } = await run<{ askQuestion: { question: { id: string } } }>(
      "mutation ($title: String!) { askQuestion(input: { title: $title }) { question { id } } }",
      { title },
      this.token,
    );
    return askQuestion.question;
  }

  /** Sends the blog "Late" as a backend does, just after the time of an older post, and returns its id. */
  async sendLate(above: string | undefined) {
    const { node } = await run<{ node: { createdAt: string } }>(
      "query ($id: ID!) { node(id: $id) { ... on Post { createdAt } } }",
      { id: above },
    );
    const input = {
      kind: "BLOG",
      externalId: randomUUID(),
      authorExternalId: this.externalId,
      title: "Late",
    };
    const { upsertPost } = await run<{ upsertPost: { node: { id: string } } }>(
      "mutation ($input: UpsertPostInput!) { upsertPost(input: $input) { node { id } } }",
      { input: { ...input, createdAt: node.createdAt } },
      await feedline("token", "--service"),
    );
    return upsertPost.node.id;
  }

  /** Runs mutation fields such as `like(postId: "blog_1")`, in order. */
  async act(...fields: string[]) {
    for (let start = 0; start < fields.length; start += 50) {
      const aliased = fields.slice(start, start + 50).map((field, i) => `f${i}: ${field} { __typename }`);
      await run(`mutation { ${aliased.join(" ")} }`, {}, this.token);
    }
  }

  /** Publishes the blogs "Post 0", "Post 1" and so on, and returns their ids, newest first. */
  async publishMany(count: number) {
    const ids: string[] = [];
    for (let i = 0; i < count; i++) ids.unshift((await this.publish(`Post ${i}`)).id);
    return ids;
  }

  /** Opens a path of the app, signed in as this user. */
  async open(page: Page, path: string, server = origin) {
    await page.goto(`${server}/healthz`);
    await page.evaluate((token) => localStorage.setItem("feedline.token", token), this.token);
    await page.goto(server + path);
  }
}
