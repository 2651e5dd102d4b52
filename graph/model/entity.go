package model

// These methods mark the types that a gateway can ask for by a key.

func (*User) IsEntity()     {}
func (*Topic) IsEntity()    {}
func (*Group) IsEntity()    {}
func (*Blog) IsEntity()     {}
func (*Question) IsEntity() {}
func (*Comment) IsEntity()  {}
