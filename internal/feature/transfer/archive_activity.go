package transfer

import "github.com/feedline/feedline/internal/social"

// sessionsTable lets users who signed in with a password stay signed in.
func sessionsTable() archiveTable {
	return archiveTable{name: "sessions", fields: []archiveField{
		field("id", idCell()),
		field("user_id", idCell()),
		field("secret_sha256", hashCell()).storedAs("secret_hash"),
		field("expires_at", timeCell()).storedAs("expires_ms"),
	}}
}

// activityTables lists the files that hold what has been told to users and to the application, and
// what is still to be told: notifications, the order of news, events, and the jobs that have not run yet.
func activityTables() []archiveTable {
	id, at, text, number := idCell(), timeCell(), textCell(), numberCell()
	event := []archiveField{
		field("id", uuidCell()),
		field("created_at", at).storedAs("created_ms"),
		field("by_service", flagCell()),
		field("kind", text),
		field("actor", optional(text)),
		field("actor_external_id", optional(text)),
		field("subject", text),
		field("subject_external_id", optional(text)),
		field("recipient", optional(text)),
		field("recipient_external_id", optional(text)),
		field("details", optional(objectCell())).orElse(""),
	}
	return []archiveTable{
		{name: "notifications", fields: []archiveField{
			field("id", id),
			field("recipient_id", id),
			field("kind", text),
			field("subject_id", id),
			field("subject_kind", wordCell(append(social.PostKinds(), social.KindUser, social.KindTopic, social.KindGroup)...)),
			field("updated_at", at).storedAs("updated_ms"),
			field("read_at", optional(at)).storedAs("read_ms"),
		}},
		{name: "notification_acts", fields: []archiveField{
			field("notification_id", id), field("actor_id", id), field("comment_id", optional(id)), field("acted_at", at).storedAs("acted_ms"),
			field("accepted", flagCell()),
		}},
		{name: "posts_to_notify_of", fields: []archiveField{field("post_id", id), field("done_up_to", number)}},
		{name: "undone_activities", fields: []archiveField{
			field("actor_id", id), field("subject_id", id), field("kind", text), field("recipient_id", id), field("undone_at", at).storedAs("undone_ms"),
		}},
		{name: "arrivals", fields: []archiveField{
			field("number", number),
			field("source_id", id),
			field("entry_id", id),
			field("kind", wordCell(append(social.PostKinds(), social.KindRepost)...)),
			field("created_at", at).storedAs("created_ms"),
		}},
		{name: "event_log", replacesRows: true, fields: []archiveField{
			field("expired_number", number), field("expired_id", uuidCell()), field("queued_number", optional(number)),
		}},
		{name: "events", replacesRows: true, fields: append([]archiveField{field("number", number)}, event...)},
		{name: "unnumbered_events", fields: event},
		// A restored job runs at once, and starts its attempts anew.
		{name: "river_job", fileName: "jobs", fields: []archiveField{
			field("kind", text), field("queue", text), field("args", objectCell()), field("max_attempts", number),
		}},
	}
}
