import { makeVar } from "@apollo/client";

/** A reactive variable that outlasts a reload of the browser's tab. */
export function sessionVar<Value>(name: string, initial: Value) {
  const key = `feedline.${name}`;
  const stored = sessionStorage.getItem(key);
  const variable = makeVar(stored === null ? initial : (JSON.parse(stored) as Value));
  variable.onNextChange(function store(value) {
    sessionStorage.setItem(key, JSON.stringify(value));
    variable.onNextChange(store);
  });
  return variable;
}
