package e2e

import (
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/feedline/feedline/internal/test/apptest"
)

func someLabels(t *rapid.T) []string {
	return rapid.SampledFrom([][]string{{"run"}, {"run"}, {"ride"}, {"run", "ride"}, {}}).Draw(t, "labels")
}

// setLabels also gives a blog or a comment an image, or takes it away.
func (m *feedMachine) setLabels(t *rapid.T) {
	post := m.model.find(m.anyPost(t).id)
	answered := m.model.find(post.replyTo)
	if m.model.suspended[post.author] || modelHas(m.model.bans, post.author, m.model.rootOf(*post).group) ||
		m.model.blocked(post.author, post.subjectAuthor) || (answered != nil && m.model.blocked(post.author, answered.author)) {
		t.Skip("it cannot be edited")
	}
	post.labels, post.hasImages = someLabels(t), post.kind != "QUESTION" && rapid.Bool().Draw(t, "an image")
	m.client(post.author).Edit(post.id, vars{"labels": post.labels, "imageUrls": map[bool][]string{true: {"https://example.com/a.png"}}[post.hasImages]})
}

// setOption turns one option of a follow off, or on again.
func (m *feedMachine) setOption(t *rapid.T) {
	user := m.user(t)
	followed := m.model.related(user.ID, m.model.follows, objectsOf(user.ID, ""))
	if len(followed) == 0 {
		t.Skip("there is no follow")
	}
	pair := modelPair{user.ID, rapid.SampledFrom(followed).Draw(t, "source")}
	option := rapid.SampledFrom([]string{"posts", "comments", "reposts"}).Draw(t, "option")
	off := map[string]bool{}
	maps.Copy(off, m.model.turnedOff[pair])
	require.True(t, user.SetFollowOptions(pair.object, vars{option: off[option]}))
	off[option], m.model.turnedOff[pair] = !off[option], off
}

// modelFilter is a PostFilter as a variable, and its meaning.
type modelFilter struct {
	input  vars
	passes func(modelEntry) bool
}

func (f modelFilter) apply(entries []modelEntry) []modelEntry {
	return slices.DeleteFunc(slices.Clone(entries), func(e modelEntry) bool { return !f.passes(e) })
}

// filter draws a filter of one or two conditions for a viewer.
func (m *feedMachine) filter(t *rapid.T, viewer string) modelFilter {
	input, conditions := vars{}, []func(modelEntry, modelPost) bool{}
	fields := []string{"labels", "from", "labels", "from", "withoutLabels", "hasImages", "since", "until"}
	for _, field := range rapid.SliceOfNDistinct(rapid.SampledFrom(fields), 1, 2, rapid.ID).Draw(t, "filter") {
		var condition func(modelEntry, modelPost) bool
		switch field {
		case "labels", "withoutLabels":
			labels := someLabels(t)
			input[field], condition = labels, func(_ modelEntry, p modelPost) bool { return overlap(labels, p.labels) == (field == "labels") }
		case "hasImages":
			has := rapid.Bool().Draw(t, field)
			input[field], condition = has, func(_ modelEntry, p modelPost) bool { return p.hasImages == has }
		case "since", "until":
			at := m.now - rapid.SampledFrom([]int64{0, 1, 3, modelWeek}).Draw(t, field)
			input[field], condition = apptest.DateTime(at), func(e modelEntry, _ modelPost) bool { return (e.time >= at) == (field == "since") }
		default:
			input[field], condition = m.someSources(t, viewer)
		}
		conditions = append(conditions, condition)
	}
	return modelFilter{input: input, passes: func(e modelEntry) bool {
		return !slices.ContainsFunc(conditions, func(holds func(modelEntry, modelPost) bool) bool { return !holds(e, *m.model.find(e.post)) })
	}}
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(element string) bool { return slices.Contains(b, element) })
}

// someSources draws the references of a filter's from.
func (m *feedMachine) someSources(t *rapid.T, viewer string) (references []vars, _ func(modelEntry, modelPost) bool) {
	all := slices.Concat(m.backend.topics, m.groups)
	for _, user := range m.users {
		all = append(all, user.ID)
	}
	if question, found := m.post(t, "QUESTION"); found {
		all = append(all, question.id)
	}
	var seen []string
	for _, id := range rapid.SliceOfNDistinct(rapid.SampledFrom(all), 1, 4, rapid.ID).Draw(t, "sources") {
		if references = append(references, vars{"id": id}); m.model.sees(viewer, id) {
			seen = append(seen, id)
		}
	}
	return references, func(e modelEntry, p modelPost) bool {
		if _, by, isRepost := strings.Cut(e.id, " by "); isRepost {
			return slices.Contains(seen, by)
		}
		return overlap(seen, p.sources())
	}
}

// checkFilteredLists reads every other list that takes a filter. Each post of the model has the word "text".
func (m *feedMachine) checkFilteredLists(t *rapid.T, viewer *apptest.Client) {
	model, me, filter := m.model, viewer.ID, m.filter(t, viewer.ID)
	user, topic, group := rapid.SampledFrom(m.users).Draw(t, "whose").ID, rapid.SampledFrom(m.backend.topics).Draw(t, "topic"), m.group(t)
	// Everyone's posts include those of earlier runs, unless the filter names this run's sources.
	m.server.IndexPosts()
	const posts = `(first: 100, filter: $filter)` + modelEdges
	reply := viewer.Must(`query($filter: PostFilter, $user: ID, $topic: ID, $group: ID, $everyones: Boolean!) {
		posts(first: 100, filter: $filter) @include(if: $everyones)`+modelEdges+`
		searchPosts(text: "TEXT", first: 100, filter: $filter) @include(if: $everyones)`+modelEdges+`
		user(id: $user) { posts(first: 100, includeReposts: true, filter: $filter) { edges { node { id } repost { by { id } } } } }
		topic(id: $topic) { posts`+posts+`} group(id: $group) { posts`+posts+`} }`,
		vars{"filter": filter.input, "user": user, "topic": topic, "group": group, "everyones": filter.input["from"] != nil})
	list := func(isOpen bool, keep func(modelPost) bool, reposter string) []string {
		return modelIDs(filter.apply(model.entries(me, func(p modelPost) bool { return isOpen && keep(p) },
			func(by string, p modelPost) bool { return isOpen && by == reposter && !model.silencesPost(me, p) })))
	}
	want := map[string][]string{
		"posts":       list(filter.input["from"] != nil, func(modelPost) bool { return true }, ""),
		"searchPosts": list(filter.input["from"] != nil, func(p modelPost) bool { return !model.silences(me, p.author) }, ""),
		"user.posts": list(model.sees(me, user) && model.seesListsOf(me, user) && !model.blocks[modelPair{user, me}],
			func(p modelPost) bool { return p.author == user }, user),
		"topic.posts": list(true, func(p modelPost) bool { return slices.Contains(p.topics, topic) && !model.silences(me, p.author) }, ""),
		"group.posts": list(model.seesListsOf(me, group), func(p modelPost) bool {
			return p.group == group && !model.mutes[modelPair{me, p.author}] && !model.blocks[modelPair{me, p.author}]
		}, ""),
	}
	requireLists(t, reply, want)
	for path, ids := range want {
		m.tried["a filtered "+path] += len(ids)
	}
}
