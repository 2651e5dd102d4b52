import type { ReactNode } from "react";
import { Link, useRoute } from "wouter";

/** A link that is marked while its page is shown. */
export function NavLink({ href, children }: { href: string; children: ReactNode }) {
  const [current] = useRoute(href);
  return (
    <Link className="tab" href={href} aria-current={current ? "page" : undefined}>
      {children}
    </Link>
  );
}
