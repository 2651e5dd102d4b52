package formula

import "reflect"

// Variables is what a formula can name. The tags give the names, which docs/ranking.md explains.
type Variables struct {
	Likes           int            `expr:"likes" json:"likes"`
	Comments        int            `expr:"comments" json:"comments"`
	Reposts         int            `expr:"reposts" json:"reposts"`
	AgeHours        float64        `expr:"ageHours" json:"ageHours"`
	Kind            string         `expr:"kind" json:"kind"`
	Labels          []string       `expr:"labels" json:"labels"`
	HasImages       bool           `expr:"hasImages" json:"hasImages"`
	Metadata        map[string]any `expr:"metadata" json:"metadata"`
	Topics          []Topic        `expr:"topics" json:"topics"`
	AuthorMetadata  map[string]any `expr:"authorMetadata" json:"authorMetadata"`
	AuthorFollowers int            `expr:"authorFollowers" json:"authorFollowers"`
	Following       bool           `expr:"following" json:"following"`
	Affinity        int            `expr:"affinity" json:"affinity"`
	Endorsements    int            `expr:"endorsements" json:"endorsements"`
	Params          map[string]any `expr:"params" json:"params"`

	steps int // that the running formula has read; see maxSteps
}

// Topic is one of a post's topics.
type Topic struct {
	ExternalID string         `expr:"externalId" json:"externalId"`
	Metadata   map[string]any `expr:"metadata" json:"metadata"`
}

// Needs says which of the variables that cost something to find are wanted.
type Needs struct {
	Post, Metadata, Topics, Author, AuthorMetadata, Following, Affinity, Endorsements bool

	MetadataParts Parts // of a post, an author or a topic
}

// AllNeeds returns the needs of a formula that names every variable.
func AllNeeds() Needs { return needsOf(func(string) bool { return true }, *WholeValue()) }

func needsOf(names func(variable string) bool, metadata Parts) Needs {
	n := Needs{
		Metadata: names("metadata"), Topics: names("topics"), AuthorMetadata: names("authorMetadata"),
		Following: names("following"), Affinity: names("affinity"), Endorsements: names("endorsements"), MetadataParts: metadata,
	}
	n.Post = n.Metadata || n.Topics || n.Following || names("kind") || names("hasImages") || names("labels")
	n.Author = n.AuthorMetadata || names("authorFollowers")
	return n
}

func variableNames() (names []string) {
	for field := range reflect.TypeFor[Variables]().Fields() {
		if field.IsExported() {
			names = append(names, field.Tag.Get("expr"))
		}
	}
	return names
}
