package apptest

// CreateGroupQuery makes a group with $private and $input, and returns its id as "it.group.id".
const CreateGroupQuery = `mutation($private: Boolean!, $input: GroupInput!) { it: createGroup(isPrivate: $private, input: $input) { group { id } } }`

// Group makes a group that the client runs, has some users join it, and returns its id.
func (c *Client) Group(name string, private bool, members ...*Client) string {
	c.t.Helper()
	group := c.Must(CreateGroupQuery, Vars{"private": private, "input": Vars{"name": name}}).Get("it.group.id").String()
	for _, member := range members {
		if member.Act("follow", group); private {
			c.Manage("acceptFollowRequest", group, member.ID)
		}
	}
	return group
}

// ManageQuery is the document of an admin's act on the user $user in the group $group, and returns "it.changed".
// The act is acceptFollowRequest, rejectFollowRequest, removeFollower, promote, demote, ban or unban.
func ManageQuery(act string) string {
	call := map[string]string{
		"promote": "setGroupAdmin(on: true,", "demote": "setGroupAdmin(on: false,", "ban": "setGroupBan(on: true,", "unban": "setGroupBan(on: false,",
	}[act]
	if call == "" {
		call = act + "("
	}
	return `mutation($group: ID!, $user: ID!) { it: ` + call + ` groupId: $group, userId: $user) { changed } }`
}

// Manage runs a ManageQuery, and reports whether it changed anything.
func (c *Client) Manage(act, group, user string) bool {
	c.t.Helper()
	return c.Must(ManageQuery(act), Vars{"group": group, "user": user}).Get("it.changed").Bool()
}
