package graph

import (
	"cmp"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/batch"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/feature/group"
	"github.com/feedline/feedline/internal/feature/moderate"
	"github.com/feedline/feedline/internal/feature/post"
	"github.com/feedline/feedline/internal/feature/topic"
	"github.com/feedline/feedline/internal/social"
)

// changeOf reads one of the changes of sync.
func (s *Services) changeOf(in *generated.Change) batch.Change {
	var given []batch.Change
	if in.User != nil {
		given = append(given, userChange(in.User))
	}
	if in.Topic != nil {
		given = append(given, topicChange(in.Topic))
	}
	if in.Group != nil {
		given = append(given, groupChange(in.Group))
	}
	if in.Pin != nil {
		reference, err := referenceOf("post", in.Pin.Post)
		given = append(given, batch.Pin(post.Pin{Post: reference, On: in.Pin.On, AsOf: in.Pin.AsOf}).Unless(err))
	}
	if in.Post != nil {
		given = append(given, postChange(in.Post))
	}
	if in.Relation != nil {
		given = append(given, s.relationChange("target", in.Relation))
	}
	if in.Hide != nil {
		target, err := referenceOf("target", in.Hide.Target)
		given = append(given, batch.Hide(moderate.Hide{Target: target, On: in.Hide.On, AsOf: in.Hide.AsOf}).Unless(err))
	}
	if in.Remove != nil {
		given = append(given, removal("remove", in.Remove))
	}
	if len(given) != 1 {
		return batch.Change{}.Unless(social.BadInput("changes", "a change must have exactly one of user, topic, group, post, relation, hide, pin and remove"))
	}
	return given[0]
}

func userChange(in *generated.UserChange) batch.Change {
	user, err := social.ByExternalID("externalId", social.KindUser, in.ExternalID)
	return batch.User(account.Upsert{User: user, Edit: profileEdit(*in.Input), Restore: orZero(in.Restore), AsOf: in.AsOf}).Unless(err)
}

func topicChange(in *generated.TopicChange) batch.Change {
	reference, err := social.ByExternalID("externalId", social.KindTopic, in.ExternalID)
	return batch.Topic(topic.Upsert{Topic: reference, Edit: detailsEdit(*in.Input), Restore: orZero(in.Restore), AsOf: in.AsOf}).Unless(err)
}

func detailsEdit(in generated.TopicInput) social.DetailsEdit {
	return social.DetailsEdit{Name: valueChange(in.Name), Metadata: valueChange(in.Metadata), Description: change(in.Description), ImageURL: change(in.ImageURL)}
}

func groupChange(in *generated.GroupChange) batch.Change {
	reference, err := social.ByExternalID("externalId", social.KindGroup, in.ExternalID)
	return batch.Group(group.Upsert{Group: reference, IsPrivate: in.IsPrivate, Edit: groupEdit(*in.Input), Restore: orZero(in.Restore), AsOf: in.AsOf}).Unless(err)
}

func postChange(in *generated.UpsertPostInput) batch.Change {
	u := post.Upsert{
		Body:   social.Body{Content: in.Content, ImageURLs: in.ImageUrls, Metadata: orZero(in.Metadata), Labels: collect.Distinct(in.Labels)},
		Access: accessOf(in.Audience, in.WhoCanComment, in.ExpiresAt), HasAudience: in.Audience != nil,
		CreatedAt: in.CreatedAt, EditedAt: in.EditedAt, AsOf: in.AsOf, Quiet: orZero(in.Quiet),
	}
	if !social.IsBlank(orZero(in.Title)) {
		u.Body.Title = *in.Title
	}
	var errs [7]error
	u.Post, errs[0] = social.ByExternalID("externalId", in.Kind, in.ExternalID)
	u.Author, errs[1] = social.ByExternalID("authorExternalId", social.KindUser, in.AuthorExternalID)
	u.Subject, errs[2] = optionalReference("subject", in.Subject)
	u.ReplyTo, errs[3] = optionalReference("replyTo", in.ReplyTo)
	u.Topics, errs[4] = byExternalIDs("topicExternalIds", social.KindTopic, in.TopicExternalIds)
	u.Mentions, errs[5] = byExternalIDs("mentionExternalIds", social.KindUser, in.MentionExternalIds)
	u.Group, errs[6] = optionalGroup(in.GroupExternalID)
	return batch.Post(u).Unless(cmp.Or(cmp.Or(errs[:]...), u.Check()))
}

func optionalGroup(externalID *string) (*social.Reference, error) {
	if externalID == nil {
		return nil, nil
	}
	reference, err := social.ByExternalID("groupExternalId", social.KindGroup, *externalID)
	return &reference, err
}

// relationChange takes the target from the argument field.
func (s *Services) relationChange(field string, in *generated.RelationChange) batch.Change {
	r := external.Relation{Switch: external.Switch{On: in.On, CreatedAt: in.CreatedAt, AsOf: in.AsOf, Quiet: orZero(in.Quiet)}, Field: field}
	var errs [4]error
	r.Target, errs[0] = referenceOf(field, in.Target)
	r.User, errs[1] = social.ByExternalID("userExternalId", social.KindUser, in.UserExternalID)
	if in.Kind != batch.Like && in.Reaction != nil {
		errs[2] = social.BadInput("reaction", "only a LIKE has a reaction")
	} else if in.On { // A like can be taken back whatever its reaction was.
		r.Reaction, errs[2] = s.reactionOf(in.Reaction)
	}
	if in.Kind != batch.Follow && in.Options != nil {
		errs[3] = social.BadInput("options", "only a FOLLOW has options")
	} else if in.Options != nil {
		r.Options = new(in.Options.ApplyTo(social.DefaultFollowOptions()))
	}
	return batch.Relation(in.Kind, r).Unless(cmp.Or(errs[:]...))
}

func removal(field string, in *generated.Reference) batch.Change {
	target, err := referenceOf(field, in)
	return batch.Remove(target).Unless(cmp.Or(err, target.Expect(field, append(social.PostKinds(), social.KindUser, social.KindTopic, social.KindGroup)...)))
}

func byExternalIDs(field string, kind social.Kind, externalIDs []string) (references []social.Reference, err error) {
	references = make([]social.Reference, len(externalIDs))
	for i, externalID := range externalIDs {
		if references[i], err = social.ByExternalID(field, kind, externalID); err != nil {
			return nil, err
		}
	}
	return references, nil
}
