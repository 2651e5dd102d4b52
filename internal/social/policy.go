package social

import "slices"

// WriteClass is a group of mutations that an operator can close to users, so that only a service may make those
// changes.
type WriteClass string

// The classes.
const (
	WriteProfiles WriteClass = "profiles"
	WritePosts    WriteClass = "posts"
	WriteComments WriteClass = "comments"
	WriteFollows  WriteClass = "follows"
	WriteLikes    WriteClass = "likes"
)

// WriteClasses lists every class.
func WriteClasses() []WriteClass {
	return []WriteClass{WriteProfiles, WritePosts, WriteComments, WriteFollows, WriteLikes}
}

// WriteClassOf returns the class of writes to a post of some kind.
func WriteClassOf(kind Kind) WriteClass {
	if kind == KindComment {
		return WriteComments
	}
	return WritePosts
}

// Policy is what the operator has decided that users may do.
type Policy struct {
	ServiceOnly       []WriteClass
	PublicExternalIDs bool // whether users' external ids are public; those of posts and topics always are
}

// CheckWrite returns FORBIDDEN for a user's write of a class that is left to services.
func (p Policy) CheckWrite(caller Caller, class WriteClass) error {
	if caller.UserID != 0 && slices.Contains(p.ServiceOnly, class) {
		return Errorf(CodeForbidden, "%s are changed through the application here, not with a user's token", class)
	}
	return nil
}

// CheckUserLookup returns the error for a caller who may not find users by their external ids.
func (p Policy) CheckUserLookup(caller Caller) error {
	if p.PublicExternalIDs {
		return nil
	}
	return caller.RequireService()
}

// ShowsExternalID reports whether a caller may read a user's external id.
func (p Policy) ShowsExternalID(caller Caller, user ID) bool {
	return p.PublicExternalIDs || caller.Service || caller.UserID == user
}
