import { useEffect, useRef } from "react";
import { sessionVar } from "./sessionVar";
import { useVisit } from "./visit";

/** Where a reader was on a page. It names an entry, since the list may have changed by the time they are back. */
interface Place {
  /** The `data-entry` that `PagedList` gave the entry, if the place is in a list. */
  entry?: string;
  /** The link that they left by, and which it was among the links to that address. */
  link?: { href: string; index: number };
  /** How far below the top of the window it was. */
  top: number;
  /** How many entries the page had. */
  depth: number;
}

const places = sessionVar<Record<string, Place | undefined>>("places", {});

const address = () => location.pathname + location.search;
const entries = () => [...document.querySelectorAll<HTMLElement>("main [data-entry]")];
const linksTo = (href: string, within: Element) =>
  [...within.querySelectorAll("a")].filter((link) => link.href === href);

function remember(link?: HTMLAnchorElement | null) {
  const entry = link
    ? link.closest<HTMLElement>("[data-entry]")
    : entries().find((entry) => scrollY > 0 && entry.getBoundingClientRect().top >= 0);
  const top = (link ?? entry)?.getBoundingClientRect().top;
  const place = {
    entry: entry?.dataset.entry,
    link: link
      ? { href: link.href, index: linksTo(link.href, entry ?? document.body).indexOf(link) }
      : undefined,
    depth: entries().length,
  };
  places({ ...places(), [address()]: top === undefined ? undefined : { ...place, top } });
}

addEventListener("pagehide", () => remember());
addEventListener(
  "click",
  ({ target, ctrlKey, metaKey, shiftKey }) => {
    const link = (target as Element).closest("a");
    if (!link || link.target || ctrlKey || metaKey || shiftKey) return;
    remember(link.closest("main") && link);
  },
  { capture: true },
);

function find({ entry, link }: Place) {
  const within = entry ? entries().find(({ dataset }) => dataset.entry === entry) : document.body;
  return within && link ? linksTo(link.href, within)[link.index] : within;
}

/** How many entries may have come in above a place, before it counts as gone. */
const slack = 40;

/** Goes back to a place. After a reload the cache is empty, so this loads pages until its entry is there. */
function returnTo(place: Place, main: HTMLElement, searching: AbortController) {
  function look() {
    const found = find(place);
    if (found) {
      scrollBy(0, found.getBoundingClientRect().top - place.top);
      (found.querySelector("a") ?? found).focus({ preventScroll: true });
    }
    if (found || entries().length > place.depth + slack) searching.abort();
    else if (!main.querySelector("[role=alert]"))
      [...main.querySelectorAll<HTMLElement>(".more")].at(-1)?.click();
  }
  const observer = new MutationObserver(look);
  observer.observe(main, { childList: true, subtree: true });
  const { signal } = searching;
  signal.addEventListener("abort", () => observer.disconnect());
  // A reader who has moved on is left where they are.
  for (const type of ["keydown", "pointerdown", "wheel"])
    addEventListener(type, () => searching.abort(), { signal });
  look();
}

let shown: string | undefined;
let searching = new AbortController();

/** Returns a ref for `main`, which takes the focus on a new page. Going back finds the place that was left. */
export function usePlace() {
  const ref = useRef<HTMLElement>(null);
  const visit = useVisit();
  useEffect(() => {
    const main = ref.current;
    if (!main || shown === address()) return;
    // The browser itself puts the focus at the start of a page that it has just loaded.
    const hasFocus = !shown || main.contains(document.activeElement);
    if (!hasFocus) main.focus({ preventScroll: true });
    shown = address();
    const place = places()[shown];
    places({ ...places(), [shown]: undefined });
    searching.abort();
    searching = new AbortController();
    if (place && visit.keepPlace) returnTo(place, main, searching);
  }, [visit]);
  return ref;
}
