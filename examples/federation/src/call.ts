/** Runs an operation that must succeed. */
export async function call<Data>(url: string, query: string, variables: object = {}, token?: string) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = (await response.json()) as { data?: Data | null; errors?: unknown };
  if (errors || !data) throw new Error(`${url} answered ${JSON.stringify(errors)}`);
  return data;
}
