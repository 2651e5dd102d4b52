package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

const reportWithReason = `mutation($id: ID!, $reason: String!) { report(targetId: $id, reason: $reason) { changed } }`

func openReports(s *apptest.Server) gjson.Result {
	return s.Service().Must(`{ reports { nodes { id reporterCount serviceReason serviceText serviceImageUrls complaints { text imageUrls }
		target { __typename id ... on Deleted { author { id } } } } } }`).Get("reports.nodes")
}

func TestAReportKeepsItsEvidenceUntilItIsClosedOrItsAuthorErased(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, first, second, third := s.User("author"), s.User("first"), s.User("second"), s.User("third")
	report := func(c *apptest.Client, id string) bool {
		return c.Must(reportWithReason, vars{"id": id, "reason": "rude"}).Get("report.changed").Bool()
	}
	blog := author.Publish(vars{"title": "Title", "content": "nasty", "imageUrls": []string{"https://example.com/a.png"}})
	report(first, blog)
	assert.Equal(t, []bool{true, false}, []bool{report(s.Service(), blog), report(s.Service(), blog)})
	author.Edit(blog, vars{"content": "nice", "imageUrls": nil})
	report(second, blog)
	report(third, blog)
	assert.False(t, report(first, blog))
	assert.Equal(t, 2, s.Count(t, "evidence"), "complaints of the same words share them")

	author.Act("deletePost", blog)
	s.Work()
	open := openReports(s).Get("0")
	assert.JSONEq(t, fmt.Sprintf(`{"id": %q, "reporterCount": 3, "target": {"__typename": "Deleted", "id": %q, "author": {"id": %q}},
		"serviceReason": "rude", "serviceText": "Title\n\nnasty", "serviceImageUrls": ["https://example.com/a.png"], "complaints": [
			{"text": "Title\n\nnice", "imageUrls": []}, {"text": "Title\n\nnice", "imageUrls": []}, {"text": "Title\n\nnasty", "imageUrls": ["https://example.com/a.png"]}]}`,
		open.Get("id").String(), blog, author.ID), open.Raw)

	topic := s.Topic("shop")
	author.Must(accountUpdate, vars{"input": vars{"handle": "rude", "bio": "words"}})
	report(first, author.ID)
	report(first, topic)
	syncAll(s, vars{"remove": vars{"id": topic}})
	assert.Equal(t, `["Deleted","User","Deleted"]`, openReports(s).Get("#.target.__typename").Raw)
	assert.Equal(t, "rude\n\nwords", openReports(s).Get("1.complaints.0.text").String())

	s.Service().Act("deleteAccount", author.ID)
	for range 2 { // before and after the job
		assert.Equal(t, []string{topic}, apptest.Strings(openReports(s).Get("#.target.id")))
		s.Work()
	}
	s.Service().Must(`mutation($id: ID!) { closeReport(id: $id) { changed } }`, vars{"id": openReports(s).Get("0.id").String()})
	for _, table := range []string{"reports", "complaints", "evidence"} {
		assert.Zero(t, s.Count(t, table), table)
	}
}

func TestAServiceListsWhatIsHiddenAndWhoIsSuspended(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	user := s.User("user")
	for _, id := range []string{"a", "b", "c"} {
		syncAll(s, userChange(id, vars{}), blogChange(id, "user"),
			vars{"hide": vars{"target": vars{"user": id}, "on": id != "b"}}, vars{"hide": vars{"target": vars{"blog": id}, "on": id != "b"}})
	}
	for _, list := range []string{"hiddenPosts", "suspendedUsers"} {
		query := `query($after: String) { it: ` + list + `(first: 1, after: $after) { nodes { externalId } pageInfo { endCursor hasNextPage } } }`
		first := s.Service().Must(query).Get("it")
		second := s.Service().Must(query, vars{"after": first.Get("pageInfo.endCursor").String()}).Get("it")
		const summary = "[nodes.0.externalId,pageInfo.hasNextPage]"
		assert.Equal(t, []string{`["c",true]`, `["a",false]`}, []string{first.Get(summary).Raw, second.Get(summary).Raw})
		requireRefused(t, user.Do(query), "FORBIDDEN", "")
		requireRefused(t, s.Anonymous().Do(query), "UNAUTHENTICATED", "")
	}
}

func TestTheEvidenceOfAPostWithoutWordsIsItsMetadata(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	blog := author.Publish(vars{"content": "", "metadata": vars{"note": "nasty"}})
	s.User("reporter").Must(reportWithReason, vars{"id": blog, "reason": "rude"})
	author.Act("deletePost", blog)
	assert.JSONEq(t, `{"note": "nasty"}`, openReports(s).Get("0.complaints.0.text").String())
}
