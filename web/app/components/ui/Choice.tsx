interface Props<Label> {
  name: string;
  options: readonly Label[];
  value: Label;
  onChange: (value: Label) => void;
}

/** A row of buttons, of which one is chosen. */
export function Choice<Label extends string>({ name, options, value, onChange }: Props<Label>) {
  return (
    <div className="choice" role="group" aria-label={name}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}
