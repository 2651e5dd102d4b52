import type { ReactNode } from "react";

interface Props {
  name: string;
  className: "grid" | "stack";
  children: ReactNode[] | undefined;
}

/** A few cards below a heading, or nothing when there are none. */
export function Section({ name, className, children }: Props) {
  if (!children?.length) return null;
  return (
    <section className="stack" aria-label={name}>
      <h2>{name}</h2>
      <div className={className}>{children}</div>
    </section>
  );
}
