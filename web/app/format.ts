/** "1 follower", "2 followers". */
export const count = (n: number, noun: string, plural = `${noun}s`) =>
  `${n.toLocaleString()} ${n === 1 ? noun : plural}`;

/** The lines of a text that are not blank. */
export const lines = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** "now", "5m", "3h", "6d", and after a week the date. */
export function ago(dateTime: string) {
  const minutes = Math.floor((Date.now() - Date.parse(dateTime)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  if (minutes < 7 * 24 * 60) return `${Math.floor(minutes / (24 * 60))}d`;
  return new Date(dateTime).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** "in 5 minutes", "in 3 hours", "in 6 days". */
export function fromNow(dateTime: string) {
  const minutes = Math.max(1, Math.round((Date.parse(dateTime) - Date.now()) / 60_000));
  if (minutes < 60) return `in ${count(minutes, "minute")}`;
  if (minutes < 48 * 60) return `in ${count(Math.round(minutes / 60), "hour")}`;
  return `in ${count(Math.round(minutes / (24 * 60)), "day")}`;
}
