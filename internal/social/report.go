package social

import (
	"cmp"
	"strings"
)

// Report gathers the complaints about one user, post, topic or group, until a service closes it or the
// target's author is erased. The tags name the columns whose names differ.
type Report struct {
	ID            ID `bun:",pk,nullzero"`
	TargetID      ID
	TargetKind    Kind
	AuthorID      ID     `bun:",nullzero"` // who wrote the target; zero for a topic or a group
	CreatedAt     Millis `bun:"created_ms,nullzero"`
	ReporterCount int

	// These are set if a service has reported the target.
	ServiceReason       *string
	ServiceEvidenceHash []byte
}

// ReportableKinds returns the kinds of what can be reported.
func ReportableKinds() []Kind { return append(PostKinds(), KindUser, KindTopic, KindGroup) }

// Ref names the report.
func (r *Report) Ref() Ref { return Ref{Kind: KindReport, ID: r.ID} }

// Target names what was reported.
func (r *Report) Target() Ref { return Ref{Kind: r.TargetKind, ID: r.TargetID} }

// Complaint is what one user said when they reported the target.
type Complaint struct {
	ReporterID   ID     `bun:",pk"`
	ReportID     ID     `bun:",pk"`
	CreatedAt    Millis `bun:"created_ms,nullzero"`
	Reason       string
	EvidenceHash []byte // nil for a complaint from before evidence was kept
}

// Evidence is the words and the pictures that an object had when it was reported.
type Evidence struct {
	Text      string
	ImageURLs []string
}

// EvidenceKey names the evidence of a complaint.
type EvidenceKey struct {
	Report ID
	Hash   string
}

// EvidenceKey names the complaint's evidence.
func (c Complaint) EvidenceKey() EvidenceKey {
	return EvidenceKey{Report: c.ReportID, Hash: string(c.EvidenceHash)}
}

// ServiceEvidenceKey names the evidence of a service's complaint.
func (r *Report) ServiceEvidenceKey() EvidenceKey {
	return EvidenceKey{Report: r.ID, Hash: string(r.ServiceEvidenceHash)}
}

// Evidence returns the post's title and content, or else its metadata, and its images.
func (b Body) Evidence() Evidence {
	return Evidence{Text: cmp.Or(paragraphs(&b.Title, &b.Content), b.Metadata), ImageURLs: b.ImageURLs}
}

// Evidence returns the user's handle, name and bio, and their picture.
func (p Profile) Evidence() Evidence {
	return Evidence{Text: paragraphs(&p.Handle, &p.Name, p.Bio), ImageURLs: given(p.AvatarURL)}
}

// Evidence returns the name and the description of a topic or a group, and its picture.
func (d Details) Evidence() Evidence {
	return Evidence{Text: paragraphs(&d.Name, d.Description), ImageURLs: given(d.ImageURL)}
}

func paragraphs(texts ...*string) string { return strings.Join(given(texts...), "\n\n") }

// given returns those of some texts that are neither nil nor empty.
func given(texts ...*string) (found []string) {
	for _, text := range texts {
		if text != nil && *text != "" {
			found = append(found, *text)
		}
	}
	return found
}
