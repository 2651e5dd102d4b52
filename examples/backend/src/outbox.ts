// The worker that takes the outbox's jobs to Feedline, many in each request. Times are in Unix seconds.
import { setTimeout } from "node:timers/promises";
import { all, one, run, transaction, type SyncedTable } from "./database.ts";
import { call } from "./feedline.ts";
import { changeOf } from "./sync.ts";

interface Job {
  table_name: SyncedTable;
  key: string;
  changed_ms: number;
  attempts: number;
}

interface ChangeError {
  code: string;
  message: string;
}

// Feedline takes 1,000 changes in a request. The bound on bytes keeps a retry cheap.
const mostChanges = 1000;
const mostBytes = 1_000_000;

const longestWait = 300;

/** The codes that no retry can mend. Such a job stays in the outbox with its error. */
const refusals = ["BAD_USER_INPUT", "CONFLICT", "FORBIDDEN"];

const now = () => Date.now() / 1000;

export async function work(): Promise<never> {
  for (;;) {
    try {
      if (!(await sendDueJobs())) await setTimeout(200);
    } catch (error) {
      // Feedline or the database is away. The jobs stay due, and sending them again is safe.
      console.error(`The outbox waits: ${String(error)}`);
      await setTimeout(1000);
    }
  }
}

/** Sends one request, and reports whether there was anything to send. */
async function sendDueJobs() {
  const jobs = all<Job>(
    "SELECT * FROM outbox WHERE due_at <= ? ORDER BY due_at, changed_ms LIMIT ?",
    now(),
    mostChanges,
  );
  const changes: object[] = [];
  let bytes = 0;
  for (const job of jobs) {
    const asOf = new Date(job.changed_ms).toISOString();
    const change = changeOf[job.table_name](asOf, ...(JSON.parse(job.key) as string[]));
    bytes += Buffer.byteLength(JSON.stringify(change)) + 1;
    if (bytes > mostBytes) break;
    changes.push(change);
  }
  if (changes.length === 0) return false;

  const { sync } = await call<{ sync: { error: ChangeError | null }[] }>(
    "mutation ($changes: [Change!]!) { sync(changes: $changes) { error { code message } } }",
    { changes },
  );
  transaction(() => {
    jobs.slice(0, changes.length).forEach((job, i) => settle(job, sync[i]?.error));
  });
  return true;
}

/** Deletes a job that was applied, or notes its error. One whose row has changed again meanwhile stays due. */
function settle(job: Job, error?: ChangeError | null) {
  const thisJob = "table_name = ? AND key = ? AND changed_ms = ?";
  const values = [job.table_name, job.key, job.changed_ms];
  if (!error) {
    run(`DELETE FROM outbox WHERE ${thisJob}`, ...values);
    return;
  }
  const text = `${error.code}: ${error.message}`;
  console.error(`Syncing ${job.table_name} ${job.key}: ${text}`);
  const dueAt = refusals.includes(error.code) ? null : now() + Math.min(2 ** job.attempts, longestWait);
  run(
    `UPDATE outbox SET due_at = ?, error = ?, attempts = attempts + 1 WHERE ${thisJob}`,
    dueAt,
    text,
    ...values,
  );
}

/** Makes the jobs that wait for a retry due at once. */
export function retryNow() {
  run("UPDATE outbox SET due_at = 0, attempts = 0 WHERE due_at > 0");
}

/** Returns what to monitor: how many jobs wait, and the first of those that have failed. */
export const status = () => ({
  ...one<{ waiting: number }>("SELECT count(*) AS waiting FROM outbox WHERE due_at IS NOT NULL"),
  failed: all("SELECT table_name, key, error FROM outbox WHERE error IS NOT NULL LIMIT 100"),
});
