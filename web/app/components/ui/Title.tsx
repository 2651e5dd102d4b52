/** Names the page in the browser's tab and history. React moves the element into the head. */
export function Title({ children }: { children: string }) {
  return <title>{`${children} · Feedline`}</title>;
}
