package e2e

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/feedline/feedline/internal/test/apptest"
)

// modelBackend is an application's backend, whose jobs come twice, late and out of order.
type modelBackend struct {
	topics      []string          // those that exist
	externalIDs map[string]string // by Feedline's id
	removed     map[string]bool   // users and topics, by Feedline's id
	records     []*modelRecord
	calls       []modelCall // all that have been made, or held back
}

// modelRecord is a blog in the backend's own database.
type modelRecord struct {
	externalID, author string
	createdAt, version int64
	id                 string // Feedline's, once it has been created there
	applied            int64  // the newest version that Feedline has
	removed            bool
}

// modelCall is one version of a record, or with version zero its removal.
type modelCall struct {
	record  *modelRecord
	version int64
	topics  []string
}

func newModelBackend() modelBackend {
	return modelBackend{externalIDs: map[string]string{}, removed: map[string]bool{}}
}

func (m *feedMachine) newTopic() string {
	*m.created++
	externalID := fmt.Sprint("topic-", *m.created)
	id := m.server.Topic(externalID)
	m.backend.externalIDs[id] = externalID
	m.model.register(id)
	return id
}

func (m *feedMachine) someTopics(t *rapid.T) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(m.backend.topics), 0, 2, rapid.ID).Draw(t, "topics")
}

func (m *feedMachine) client(id string) *apptest.Client {
	return m.users[slices.IndexFunc(m.users, func(u *apptest.Client) bool { return u.ID == id })].On(m.server.Endpoint)
}

func (m *feedMachine) setTopics(t *rapid.T) {
	post, found := m.post(t, "BLOG", "QUESTION")
	if !found || m.model.suspended[post.author] || modelHas(m.model.bans, post.author, post.group) {
		t.Skip("nothing to edit")
	}
	topics := m.someTopics(t)
	m.client(post.author).Must(`mutation($id: ID!, $topics: [ID!]) { editPost(input: {id: $id, topicIds: $topics}) { changed } }`,
		vars{"id": post.id, "topics": topics})
	m.model.find(post.id).topics = topics
}

func (m *feedMachine) removeTopic(t *rapid.T) {
	if rapid.IntRange(0, 2).Draw(t, "really") != 2 {
		t.Skip("topics should last")
	}
	i := rapid.IntRange(0, len(m.backend.topics)-1).Draw(t, "topic")
	topic := m.backend.topics[i]
	m.server.Service().Must(apptest.RemoveQuery, vars{"target": vars{"topic": m.backend.externalIDs[topic]}})
	m.model.forget(topic)
	m.backend.removed[topic], m.backend.topics[i] = true, m.newTopic()
}

// syncPost changes a record, or makes one with an old time. The call for that may be held back.
func (m *feedMachine) syncPost(t *rapid.T) {
	b := &m.backend
	if len(b.records) == 0 || rapid.Bool().Draw(t, "a new record") {
		*m.created++
		age := rapid.SampledFrom([]int64{0, 1, 5, 900, modelWeek}).Draw(t, "age")
		b.records = append(b.records, &modelRecord{externalID: fmt.Sprint("review-", *m.created), author: m.user(t).ID, createdAt: m.now - age})
	}
	record := rapid.SampledFrom(b.records).Draw(t, "record")
	record.version++
	call := modelCall{record: record, version: record.version, topics: m.someTopics(t)}
	if rapid.IntRange(0, 7).Draw(t, "remove") == 7 {
		call.version = 0
	}
	if b.calls = append(b.calls, call); rapid.IntRange(0, 3).Draw(t, "hold back") != 3 {
		m.send(t, call)
	}
}

func (m *feedMachine) syncLate(t *rapid.T) {
	if len(m.backend.calls) == 0 {
		t.Skip("nothing to send again")
	}
	m.send(t, rapid.SampledFrom(m.backend.calls).Draw(t, "call"))
}

func (m *feedMachine) send(t *rapid.T, call modelCall) {
	b, record := &m.backend, call.record
	if call.version == 0 {
		m.server.Service().Must(apptest.RemoveQuery, vars{"target": vars{"blog": record.externalID}})
		m.model.deletePosts(func(p modelPost) bool { return p.id == record.id })
		record.removed = true
		return
	}
	topics := []string{}
	for _, topic := range call.topics {
		topics = append(topics, b.externalIDs[topic])
	}
	reply := m.server.Service().Must(apptest.UpsertPostQuery, vars{"post": vars{
		"kind": "BLOG", "externalId": record.externalID, "authorExternalId": b.externalIDs[record.author], "content": fmt.Sprint("text ", call.version),
		"topicExternalIds": topics, "createdAt": apptest.DateTime(record.createdAt), "asOf": apptest.DateTime(call.version),
	}}).Get("it")

	if record.removed || b.removed[record.author] || (record.id != "" && m.model.find(record.id) == nil) {
		require.JSONEq(t, `{"changed": false, "node": null}`, reply.Raw)
		return
	}
	if call.version != record.applied { // The same version again may undo its author's own edit.
		require.Equal(t, call.version > record.applied, reply.Get("changed").Bool())
	}
	if record.id == "" {
		record.id = reply.Get("node.id").String()
		m.model.register(record.id)
		m.model.posts = append(m.model.posts, modelPost{
			id: record.id, kind: "BLOG", author: record.author, time: min(record.createdAt, m.now), firstTopics: call.topics,
		})
	}
	require.Equal(t, record.id, reply.Get("node.id").String())
	if call.version >= record.applied {
		post := m.model.find(record.id) // A call has the whole post, but an audience that it leaves out stays.
		record.applied, post.topics, post.whoCanComment = call.version, call.topics, ""
		post.labels, post.hasImages = nil, false
	}
}

// syncFollow makes a follow that began some time ago.
func (m *feedMachine) syncFollow(t *rapid.T) {
	user, target, owner := m.target(t)
	at, before := m.now-rapid.SampledFrom([]int64{0, 2, 900}).Draw(t, "age"), m.model.following(user.ID, target)
	reply := m.server.Service().Do(apptest.SetFollowQuery, vars{"user": m.backend.externalIDs[user.ID], "target": vars{"id": target}, "at": apptest.DateTime(at)})
	switch removedAt, removed := m.model.removed[modelPair{user.ID, target}]; {
	case !m.allowed(t, reply, user.ID, !before && m.model.blocked(user.ID, owner)):
	case removed && at <= removedAt:
		if m.model.private[target] {
			setOnce(m.model.requests, modelPair{user.ID, target}, m.now)
		}
	default:
		require.Equal(t, !before, reply.Get("data.it.changed").Bool(), reply.Raw)
		m.model.follow(user.ID, target, at)
	}
}
