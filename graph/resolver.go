// Package graph translates between the GraphQL schema and the capabilities. It holds no rules.
package graph

import (
	"cmp"
	"context"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/batch"
	"github.com/feedline/feedline/internal/feature/discover"
	"github.com/feedline/feedline/internal/feature/events"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/feature/follow"
	"github.com/feedline/feedline/internal/feature/group"
	"github.com/feedline/feedline/internal/feature/live"
	"github.com/feedline/feedline/internal/feature/moderate"
	"github.com/feedline/feedline/internal/feature/notify"
	"github.com/feedline/feedline/internal/feature/post"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
	"github.com/feedline/feedline/internal/view/list"
)

// Services is what the resolvers call.
type Services struct {
	Gate       func(social.Policy, social.Caller) *gate.Gate
	Policy     social.Policy
	Batches    *batch.Service
	Lists      *list.Reader
	Accounts   *account.Service
	Follows    *follow.Service
	Groups     *group.Service
	Posting    *post.Service
	Feeds      *feed.Service
	Notices    *notify.Service
	EventLog   *events.Service
	Discovery  *discover.Service
	Moderation *moderate.Service
	Live       *live.Hub
	Fallback   fallback.Report
}

// publicSchema is schema.graphqls, without what the executor has for federation.
var publicSchema = sync.OnceValue(func() *ast.Schema { return gqlparser.MustLoadSchema(generated.Source()) })

// NewSchema returns the executable schema. Its operations take the caller from social.CallerFrom.
func NewSchema(s Services) writer.Schema { return NewSchemaShownAs(s, publicSchema()) }

// NewSchemaShownAs is NewSchema with another schema for validation and introspection.
func NewSchemaShownAs(s Services, shown *ast.Schema) writer.Schema {
	return generated.NewWritingSchema(generated.Config{Schema: shown, Resolvers: root{&s}})
}

type (
	root                 struct{ s *Services }
	entityResolver       struct{}
	queryResolver        struct{ *Services }
	mutationResolver     struct{ *Services }
	subscriptionResolver struct{ *Services }
	userResolver         struct{ *Services }
	blogResolver         struct{ *Services }
	questionResolver     struct{ *Services }
	commentResolver      struct{ *Services }
	topicResolver        struct{ *Services }
	groupResolver        struct{ *Services }
)

func (r root) Entity() generated.EntityResolver             { return entityResolver{} }
func (r root) Query() generated.QueryResolver               { return queryResolver{r.s} }
func (r root) Mutation() generated.MutationResolver         { return mutationResolver{r.s} }
func (r root) Subscription() generated.SubscriptionResolver { return subscriptionResolver{r.s} }
func (r root) User() generated.UserResolver                 { return userResolver{r.s} }
func (r root) Blog() generated.BlogResolver                 { return blogResolver{r.s} }
func (r root) Question() generated.QuestionResolver         { return questionResolver{r.s} }
func (r root) Comment() generated.CommentResolver           { return commentResolver{r.s} }
func (r root) Topic() generated.TopicResolver               { return topicResolver{r.s} }
func (r root) Group() generated.GroupResolver               { return groupResolver{r.s} }

func requireViewer(ctx context.Context) (social.ID, error) {
	return social.CallerFrom(ctx).RequireUser()
}

// requireWriter is requireViewer for a write that the operator may have left to the application's backend.
func (s *Services) requireWriter(ctx context.Context, class social.WriteClass) (social.ID, error) {
	if err := s.Policy.CheckWrite(social.CallerFrom(ctx), class); err != nil {
		return 0, err
	}
	return requireViewer(ctx)
}

// requireAnyWriter returns the caller of a write that a service may make too, unless the operator has closed it to users.
func (s *Services) requireAnyWriter(ctx context.Context, class social.WriteClass) (social.Caller, error) {
	caller := social.CallerFrom(ctx)
	return caller, cmp.Or(s.Policy.CheckWrite(caller, class), caller.RequireUserOrService())
}

// refs reads a list of ids.
func refs(ids []*social.Ref) []social.Ref { return collect.Map(ids, orZero) }

func refsChange(o graphql.Omittable[[]*social.Ref]) social.Change[[]social.Ref] {
	return social.Change[[]social.Ref]{Set: o.IsSet(), Value: refs(o.Value())}
}

// orZero reads an argument for which null and omitted mean the zero value.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func change[T any](o graphql.Omittable[T]) social.Change[T] {
	return social.Change[T]{Set: o.IsSet(), Value: o.Value()}
}

// valueChange takes null as the zero value.
func valueChange[T any](o graphql.Omittable[*T]) social.Change[T] {
	return social.Change[T]{Set: o.IsSet(), Value: orZero(o.Value())}
}

// givenChange takes null as no change, so that a client which sends null for what it does not know opens nothing.
func givenChange[T any](value *T) social.Change[T] {
	return social.Change[T]{Set: value != nil, Value: orZero(value)}
}

func kindsOrAll(kinds []social.Kind) social.KindSet {
	if kinds == nil {
		return social.AllPostKinds()
	}
	return social.SetOf(kinds...)
}
