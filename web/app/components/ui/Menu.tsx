import { useId, useState, type ReactNode } from "react";
import { Icon } from "./Icon";

interface Props {
  /** The name of the button that opens it. */
  name: string;
  /** What that button shows. */
  face?: ReactNode;
  autoFocus?: boolean;
  children: ReactNode;
}

/** A button that opens a list of more. The browser closes it at Escape or a click outside, and moves the focus. */
export function Menu({ name, face = <Icon name="more" />, autoFocus, children }: Props) {
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="quiet" popoverTarget={id} aria-label={name} title={name} autoFocus={autoFocus}>
        {face}
      </button>
      <div
        id={id}
        className="menu"
        popover="auto"
        onBeforeToggle={(event) => event.newState === "open" && setOpen(true)}
        onToggle={(event) => setOpen(event.newState === "open")}
        onClick={(event) => (event.target as Element).closest("button") && event.currentTarget.hidePopover()}
      >
        {open && children}
      </div>
    </>
  );
}
