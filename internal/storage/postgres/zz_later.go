package postgres

var (
	GroupAsOf = AsOfColumn{"groups", "as_of_ms"}
	PinAsOf = AsOfColumn{"posts", "pinned_as_of_ms"}
	AudienceAsOf = AsOfColumn{"posts", "audience_as_of_ms"}
)
