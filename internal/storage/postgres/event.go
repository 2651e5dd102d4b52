package postgres

import (
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Record adds events to the log, in order, if the write commits. It looks up the external ids of their
// objects, so call it before deleting one. They are a service's if the write's caller is one.
func (t *Tx) Record(events ...social.Event) error { return t.RecordAs(t.byService(), events...) }

func (t *Tx) byService() bool { return social.CallerFrom(t.ctx).Service }

// RecordAs is Record for a write that has no caller of its own.
func (t *Tx) RecordAs(byService bool, events ...social.Event) error {
	if !t.store.opts.RecordEvents || len(events) == 0 {
		return nil
	}
	args := db.Args{"by_service": byService, "kinds": collect.Map(events, func(e social.Event) string { return string(e.Kind) })}
	return t.exec(`
		INSERT INTO unnumbered_events (kind, by_service, actor, actor_external_id, subject, subject_external_id, recipient, recipient_external_id)
		SELECT event.kind, @by_service::boolean,
			`+eventObjectSQL(args, "actors", collect.Map(events, func(e social.Event) social.Ref { return e.Actor }))+`,
			`+eventObjectSQL(args, "subjects", collect.Map(events, func(e social.Event) social.Ref { return e.Subject }))+`,
			`+eventObjectSQL(args, "recipients", collect.Map(events, func(e social.Event) social.Ref { return e.Recipient }))+`
		FROM unnest(@kinds::text[]) WITH ORDINALITY event (kind, n)`, args)
}

// eventObjectSQL returns two values for the event n: the public id and the external id of one of its objects.
// It adds the arguments that they need, under names that begin with the objects' role.
func eventObjectSQL(args db.Args, role string, refs []social.Ref) string {
	publicIDs := make([]string, len(refs))
	var users, topics, posts bool
	for i, ref := range refs {
		if ref.ID != 0 {
			publicIDs[i] = ref.String()
			users, topics, posts = users || ref.Kind == social.KindUser, topics || ref.Kind == social.KindTopic, posts || ref.Kind.IsPost()
		}
	}
	args[role], args[role+"_ids"] = publicIDs, collect.Map(refs, func(ref social.Ref) int64 { return int64(ref.ID) })
	// No two objects have the same id, so at most one of these tables has the row.
	externalID, row := `NULL`, `id = (@`+role+`_ids::bigint[])[n]`
	if users {
		externalID += `, (SELECT external_id FROM users WHERE ` + row + `)`
	}
	if topics {
		externalID += `, (SELECT external_id FROM topics WHERE ` + row + `)`
	}
	if posts {
		// As a condition, the prefix would lead the planner to read every post that has an external id.
		externalID += `, (SELECT CASE WHEN starts_with(import_key, 'id:') THEN substr(import_key, 4) END FROM posts WHERE ` + row + `)`
	}
	return `nullif((@` + role + `::text[])[n], ''), coalesce(` + externalID + `)`
}
