package social

// Report gathers the complaints about one user, group or post, until a service closes it. The tags name the columns whose
// names differ.
type Report struct {
	ID            ID `bun:",pk,nullzero"`
	TargetID      ID
	TargetKind    Kind
	CreatedAt     Millis `bun:"created_ms,nullzero"`
	ReporterCount int
}

// Ref names the report.
func (r *Report) Ref() Ref { return Ref{Kind: KindReport, ID: r.ID} }

// Target names the user, the group or the post.
func (r *Report) Target() Ref { return Ref{Kind: r.TargetKind, ID: r.TargetID} }

// Complaint is what one user said when they reported the target.
type Complaint struct {
	ReporterID ID     `bun:",pk"`
	ReportID   ID     `bun:",pk"`
	CreatedAt  Millis `bun:"created_ms,nullzero"`
	Reason     string
}
