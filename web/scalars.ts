/** The TypeScript type of each of Feedline's custom scalars, for GraphQL Code Generator. */
export const scalars = {
  /** RFC 3339 in UTC, which `new Date()` reads. */
  DateTime: "string",
  /** Milliseconds since the Unix epoch. */
  Timestamp: "number",
  JSON: "Record<string, unknown>",
};
