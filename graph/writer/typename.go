package writer

import (
	"strings"

	"github.com/99designs/gqlgen/graphql"
)

const typePrefixKey = "typePrefix"

// SetTypePrefix has each __typename in an operation's reply written with a prefix.
func SetTypePrefix(op *graphql.OperationContext, prefix string) {
	op.Stats.SetExtension(typePrefixKey, prefix)
}

// TypePrefix returns the prefix that SetTypePrefix has set, or "".
func TypePrefix(op *graphql.OperationContext) string {
	prefix, _ := op.Stats.GetExtension(typePrefixKey).(string)
	return prefix
}

// TypeName returns the name of a type under a prefix. The root types keep their names, and so do the types of
// introspection and federation.
func TypeName(prefix, name string) string {
	if prefix == "" || name == "Query" || name == "Mutation" || name == "Subscription" || strings.HasPrefix(name, "_") {
		return name
	}
	return prefix + name
}
