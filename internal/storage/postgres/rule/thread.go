package rule

// UnseenParents returns a query for the comments on a post that have replies, and that the viewer cannot
// see although they can see the post. For this viewer, those replies count as top level.
//
// Such a comment is hidden, or its author is suspended, deleted or has blocked the viewer. The query reads
// the whole thread, or looks up each of those users in it, whichever are fewer. It also has the
// deleted comments whose replies a job has yet to move to the top level.
func (v Viewer) UnseenParents(subject string) string {
	suspects := `SELECT id FROM users WHERE is_suspended UNION ALL SELECT id FROM deleted_users UNION ALL ` + v.blockers()
	inThread := `SELECT id FROM posts WHERE subject_id = ` + subject
	// The author of a hidden post still sees it and their own replies, but none of the comments that those answer.
	closed := `EXISTS (SELECT FROM posts root WHERE root.id = ` + subject + ` AND (root.is_hidden OR ` + suspended("root.author_id") + `))`
	return `
		SELECT id FROM posts parent WHERE id = ANY (
			CASE WHEN (SELECT is_hidden FROM posts WHERE id = ` + subject + `) -- Its author then sees no comments but their own.
				OR EXISTS (` + suspects + ` OFFSET (SELECT comment_count FROM posts WHERE id = ` + subject + `)) THEN ARRAY(` + inThread + `)
			ELSE ARRAY(` + inThread + ` AND is_hidden
				UNION ALL SELECT theirs.id FROM (` + suspects + `) suspect, LATERAL (` + inThread + ` AND author_id = suspect.id OFFSET 0) theirs
				UNION ALL SELECT reply_to_id FROM posts WHERE subject_id = ` + subject + ` AND author_id = ` + v.ID + ` AND ` + closed + `)
			END)
		AND reply_count > 0 AND NOT (` + v.CanSeePost("parent") + `)
		UNION ALL SELECT id FROM uncleared WHERE subject_id = ` + subject
}
