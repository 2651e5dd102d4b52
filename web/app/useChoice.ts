import { useSearchParams } from "wouter";

/** Props for a `Choice` that is kept in the URL, so that going back or reloading finds it again. */
export function useChoice<const Label extends string>(options: readonly [Label, ...Label[]]) {
  const [params, setParams] = useSearchParams();
  return {
    name: "Show",
    options,
    value: options.find((option) => option.toLowerCase() === params.get("show")) ?? options[0],
    onChange: (option: Label) =>
      setParams({ ...Object.fromEntries(params), show: option.toLowerCase() }, { replace: true }),
  };
}
