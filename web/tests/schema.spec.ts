import { executeCodegen } from "@graphql-codegen/cli";
import { expect, test } from "@playwright/test";
import {
  buildClientSchema,
  buildSchema,
  getIntrospectionQuery,
  isEnumType,
  isIntrospectionType,
  Kind,
  lexicographicSortSchema,
  OperationTypeNode,
  print,
  printSchema,
  type DocumentNode,
  GraphQLSchema,
  type IntrospectionQuery,
} from "graphql";
import { addTypenameToDocument } from "@apollo/client/utilities";
import { mkdir, writeFile } from "node:fs/promises";
import * as generated from "../app/generated/graphql";
import config from "../codegen";
import { endpoint, feedline, post, run, User } from "./support/feedline";

async function introspect() {
  const query = getIntrospectionQuery({ specifiedByUrl: true, inputValueDeprecation: true });
  return buildClientSchema(await run<IntrospectionQuery>(query));
}

test("every type, field, argument and enum value has a description", async () => {
  const described = new Map<string, string | null | undefined>();
  for (const type of Object.values((await introspect()).getTypeMap())) {
    if (isIntrospectionType(type)) continue;
    described.set(type.name, type.description);
    if (isEnumType(type))
      for (const value of type.getValues()) described.set(`${type.name}.${value.name}`, value.description);
    if (!("getFields" in type)) continue;
    const fields: Record<
      string,
      { description?: string | null; args?: readonly { name: string; description?: string | null }[] }
    > = type.getFields();
    for (const [name, field] of Object.entries(fields)) {
      described.set(`${type.name}.${name}`, field.description);
      for (const arg of field.args ?? []) described.set(`${type.name}.${name}(${arg.name})`, arg.description);
    }
  }
  expect(described.has("Query.feed(cursor)")).toBe(true);
  expect([...described].filter(([, description]) => !description?.trim())).toEqual([]);
});

test("`feedline schema` and introspection give the same types", async () => {
  // The server also lists the directives that its GraphQL library has built in.
  const types = (schema: GraphQLSchema) =>
    printSchema(lexicographicSortSchema(new GraphQLSchema({ ...schema.toConfig(), directives: [] })));
  expect(types(await introspect())).toBe(types(buildSchema(await feedline("schema"))));
});

test("GraphQL Code Generator types the app from `feedline schema` and from introspection", async () => {
  await mkdir(test.info().outputDir, { recursive: true });
  const file = test.info().outputPath("feedline.graphql");
  await writeFile(file, await feedline("schema"));
  for (const schema of [file, endpoint]) {
    const { result, error } = await executeCodegen({ ...config, schema, silent: true });
    expect(error).toBeNull();
    const types = result.find((output) => output.filename.endsWith("graphql.ts"))?.content;
    const feedQuery = /export type FeedQuery = [^;]*/.exec(types ?? "")?.[0];
    expect(feedQuery).toMatch(/minTime: number.*createdAt: string/s);
  }
});

test("every query and mutation of the app is within the server's limits", async () => {
  const user = await User.create("Ada");
  // Ids that name nothing: a limit refuses an operation before its arguments matter.
  const variables = {
    first: 100,
    id: "none",
    kind: "USER",
    handle: "",
    password: "",
    text: "a",
    reason: "x",
    on: false,
    groupId: "none",
    isPrivate: false,
    notificationKind: "LIKE",
  };
  const inputs: Record<string, object> = {
    SignUp: { handle: "", password: "" },
    UpdateProfile: {},
    CreateGroup: {},
    EditGroup: {},
    SetFollowOptions: {},
    PublishBlog: { title: "", content: "" },
    AskQuestion: { title: "" },
    EditPost: { id: "none" },
    AddComment: { subjectId: "none", content: "x" },
  };
  const codes: Record<string, string | undefined> = {};
  for (const document of Object.values<DocumentNode>(generated)) {
    const [operation] = document.definitions;
    // The browser tests open both subscriptions.
    if (
      operation?.kind !== Kind.OPERATION_DEFINITION ||
      operation.operation === OperationTypeNode.SUBSCRIPTION
    )
      continue;
    const name = operation.name?.value ?? "";
    const query = print(addTypenameToDocument(document));
    const { errors } = await post({ query, variables: { ...variables, input: inputs[name] } }, user.token);
    codes[name] = errors?.[0]?.extensions?.code;
  }
  expect(codes).toHaveProperty("Feed", undefined);
  const expected = [undefined, "NOT_FOUND", "BAD_USER_INPUT", "INVALID_CREDENTIALS"];
  expect(Object.entries(codes).filter(([, code]) => !expected.includes(code))).toEqual([]);
});
