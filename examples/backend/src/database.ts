// The application's own tables. SQLite stands in for your database.
import sqlite from "node-sqlite3-wasm";
import { addSampleData } from "./sample.ts";

export interface Named {
  id: string;
  name: string;
}

export interface Review {
  id: string;
  user_id: string;
  shop_id: string;
  stars: number;
  text: string;
  photo_url: string | null;
  created_at: string;
  edited_at: string | null;
}

const schema = `
  CREATE TABLE users (id TEXT PRIMARY KEY, name TEXT NOT NULL);
  CREATE TABLE shops (id TEXT PRIMARY KEY, name TEXT NOT NULL);
  CREATE TABLE reviews (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    shop_id TEXT NOT NULL REFERENCES shops ON DELETE CASCADE,
    stars INTEGER NOT NULL CHECK (stars IN (1, 2, 3, 4, 5)),
    text TEXT NOT NULL,
    photo_url TEXT,
    created_at TEXT NOT NULL,
    edited_at TEXT);
  CREATE TABLE follows (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    shop_id TEXT NOT NULL REFERENCES shops ON DELETE CASCADE,
    created_at TEXT NOT NULL,
    PRIMARY KEY (user_id, shop_id));
  CREATE TABLE likes (
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    review_id TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE,
    created_at TEXT NOT NULL,
    PRIMARY KEY (user_id, review_id));
  CREATE TABLE messages (
    event_id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    text TEXT NOT NULL,
    badge INTEGER NOT NULL);`;

/** The tables that Feedline has a copy of, and the columns of their keys. */
const syncedKeys = {
  users: ["id"],
  shops: ["id"],
  reviews: ["id"],
  follows: ["user_id", "shop_id"],
  likes: ["user_id", "review_id"],
};

export type SyncedTable = keyof typeof syncedKeys;

/** Has each change of a synced row, also by a cascade, leave its one job in the same transaction. */
function addOutbox() {
  db.exec(`
    CREATE TABLE outbox (
      table_name TEXT NOT NULL,
      key TEXT NOT NULL, -- a JSON array
      changed_ms INTEGER NOT NULL DEFAULT (round(1000 * unixepoch('subsec'))),
      due_at REAL DEFAULT 0, -- null once it is refused
      attempts INTEGER NOT NULL DEFAULT 0,
      error TEXT,
      PRIMARY KEY (table_name, key));
    CREATE INDEX outbox_by_due ON outbox (due_at, changed_ms);`);
  for (const [table, columns] of Object.entries(syncedKeys)) {
    for (const [change, row] of Object.entries({ INSERT: "NEW", UPDATE: "NEW", DELETE: "OLD" })) {
      const key = columns.map((column) => `${row}.${column}`).join();
      db.exec(`
        CREATE TRIGGER ${table}_${change} AFTER ${change} ON ${table} BEGIN
          INSERT INTO outbox (table_name, key) VALUES ('${table}', json_array(${key}))
          ON CONFLICT DO UPDATE
          SET changed_ms = max(excluded.changed_ms, changed_ms + 1), due_at = 0, attempts = 0, error = NULL;
        END`);
    }
  }
}

export const db = new sqlite.Database(process.env.BACKEND_DB ?? "backend.db");

type Value = string | number | null;

export const all = <Row>(sql: string, ...values: Value[]) => db.all(sql, values) as Row[];

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Only the caller knows its query's row.
export const one = <Row>(sql: string, ...values: Value[]) => all<Row>(sql, ...values)[0];

/** Runs a statement, and reports whether it changed a row. */
export const run = (sql: string, ...values: Value[]) => db.run(sql, values).changes > 0;

export function transaction(work: () => void) {
  db.exec("BEGIN IMMEDIATE");
  try {
    work();
    db.exec("COMMIT");
  } finally {
    if (db.inTransaction) db.exec("ROLLBACK");
  }
}

db.exec("PRAGMA foreign_keys = ON; PRAGMA busy_timeout = 10000");
transaction(() => {
  if (one("SELECT 1 FROM sqlite_schema")) return;
  db.exec(schema);
  addSampleData(db); // Before the outbox: these rows are the past, which only the import brings over.
  addOutbox();
});

// A signal that is handled waits for the running statement, which would otherwise leave its lock behind.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
