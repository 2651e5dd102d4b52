import { useEffect, useEffectEvent, useRef } from "react";
import { useLocationProperty } from "wouter/use-browser-location";

const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];

/**
 * A visit is one look at a page, and what is on the page is fetched again for each. After a link the reader
 * is at the top. Going back, reloading, returning to the browser's tab and reconnecting must keep their place.
 */
let visit = { number: 0, keepPlace: arrival?.type !== "navigate" };

const begin = (keepPlace: boolean) => (visit = { number: visit.number + 1, keepPlace });

/** Starts another visit to the page that is shown. */
export function refresh({ keepPlace } = { keepPlace: true }) {
  // wouter listens to this event, so a new location and a new visit always reach React together.
  dispatchEvent(new Event(keepPlace ? "popstate" : "replaceState"));
}

/** Takes the reader to the top of the page, and starts its lists again. */
export function startAfresh() {
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
  refresh({ keepPlace: false });
}

addEventListener("popstate", () => begin(true));
addEventListener("replaceState", () => begin(false));
addEventListener("pushState", () => {
  begin(false);
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) refresh();
});

export function useVisit() {
  useLocationProperty(() => visit.number);
  return visit;
}

/** Calls `action` at each visit after the one in which the component appeared. */
export function useRevisit(action: () => unknown) {
  const current = useVisit();
  const last = useRef(current);
  const act = useEffectEvent(action);
  useEffect(() => {
    if (last.current !== current) act();
    last.current = current;
  }, [current]);
}
