package main

import (
	"context"
	"fmt"
	"log"
)

// prepareSearch times searches of common words that no name has together, against a search of one
// word that the most followed users have.
func prepareSearch(ctx context.Context, s *site) error {
	users := int(500_000 * s.Scale)
	log.Printf("adding and indexing %d names", users)
	if _, err := s.db.Exec(ctx, `
		INSERT INTO users (handle, handle_key, name)
		SELECT 'named' || n, 'named' || n, (ARRAY['Maria Garcia', 'James Li', 'Mark Jameson'])[1 + n % 3] FROM generate_series(1, $1::int) n`,
		users); err != nil {
		return err
	}
	// One who follows nobody adds nothing to the cost of the search itself.
	searcher, err := s.addAuthor(ctx, `SELECT 0::bigint WHERE false`)
	if err != nil {
		return err
	}
	// This indexes the names, which takes longer than the benchmark waits for a server to start.
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if err := execAll(ctx, s.db, `VACUUM ANALYZE users`, `CHECKPOINT`); err != nil {
		return err
	}
	if err := s.startFeedline(ctx); err != nil {
		return err
	}

	enter := func(text string) (*entrant, error) {
		return s.enterRequests(ctx, "Search for "+text, s.request(searcher, searchQuery, map[string]any{"text": text}))
	}
	oneWord, err := enter("generated")
	if err != nil {
		return err
	}
	for _, text := range []string{"maria james", "garcia l", "mark maria jameson"} {
		e, err := enter(text)
		if err != nil {
			return err
		}
		s.showTimeRatio(fmt.Sprintf("%q among %s names, time against one word", text, number(users)), e, oneWord)
	}
	return nil
}
