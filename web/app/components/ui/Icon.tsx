const circle = "M3.5 12a8.5 8.5 0 1 0 17 0 8.5 8.5 0 1 0-17 0";

const paths = {
  bell: "M6 16v-6a6 6 0 0 1 12 0v6l2 2H4zM10 21h4",
  bookmark: "M6 4h12v17l-6-4.5L6 21z",
  chevron: "M7 10l5 5 5-5",
  clock: `${circle}M12 7.5V12l3 2`,
  comment: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  group:
    "M5.5 8a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M2.5 20a6.5 5.5 0 0 1 13 0M16 4.8a3.5 3.5 0 0 1 0 6.4M18.5 15.3a5.5 5.5 0 0 1 3 4.7",
  heart: "M12 20l-7.5-7.6a4.9 4.9 0 0 1 7-6.9l.5.6.5-.6a4.9 4.9 0 0 1 7 6.9z",
  home: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  label: "M4 4h8l8.5 8.5-8 8L4 12zM8.5 8.5h.1",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  more: "M5 11.5v1h1v-1zM11.5 11.5v1h1v-1zM18 11.5v1h1v-1z",
  pin: "M8 4h8M9.5 4v6L6 15h12l-3.5-5V4M12 15v6",
  question: `${circle}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.5v.1`,
  repost: "M4 11V7h15M16 4l3 3-3 3M20 13v4H5M8 14l-3 3 3 3",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
  sliders:
    "M4 8h9M18 8h2M4 16h2M11 16h9M13 8a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M6 16a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0",
  smile: `${circle}M8.5 14a4 4 0 0 0 7 0M9 9.5v.5M15 9.5v.5`,
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden>
      <path d={paths[name]} />
    </svg>
  );
}
