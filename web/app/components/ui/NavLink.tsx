import type { ReactNode } from "react";
import { Link, useRoute } from "wouter";

interface Props {
  href: string;
  /** Whether its page is shown, where the path alone does not tell. */
  current?: boolean;
  children: ReactNode;
}

/** A link that is marked while its page is shown. */
export function NavLink({ href, current, children }: Props) {
  const [matches] = useRoute(href);
  return (
    <Link className="tab" href={href} aria-current={(current ?? matches) ? "page" : undefined}>
      {children}
    </Link>
  );
}
