schema: [schema.graphqls]

exec:
  package: generated
  filename: graph/generated/executor.go

# Inputs, payloads and connections are generated. The objects with behaviour are in graph/model, and
# the resolvers in graph are written by hand, a file for each noun.
model:
  package: generated
  filename: graph/generated/models.go

# One executor serves /graphql and /subgraph. graph/writergen adds the keys, so that schema.graphqls has none.
federation:
  package: generated
  filename: graph/generated/federation.go
  version: 2
  options:
    entity_resolver_multi: true
    entity_resolver_per_entity: true # Otherwise the first representation chooses the key for all of its type.

autobind: [github.com/feedline/feedline/graph/model]

omit_complexity: true # internal/api/query works out the cost
omit_resolver_fields: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true

models:
  ID:
    model:
      - github.com/feedline/feedline/graph/scalar.ID
      - github.com/99designs/gqlgen/graphql.ID # for an id that names no node
  String:
    model: github.com/feedline/feedline/graph/scalar.String
  Int:
    model: github.com/99designs/gqlgen/graphql.Int
  DateTime:
    model: github.com/feedline/feedline/graph/scalar.DateTime
  Timestamp:
    model: github.com/feedline/feedline/graph/scalar.Timestamp
  JSON:
    model: github.com/feedline/feedline/graph/scalar.JSON
  FeedCursor:
    model: github.com/feedline/feedline/internal/feature/feed.Cursor

  PostKind:
    model: github.com/feedline/feedline/internal/social.Kind
    enum_values:
      BLOG: { value: github.com/feedline/feedline/internal/social.KindBlog }
      QUESTION: { value: github.com/feedline/feedline/internal/social.KindQuestion }
      COMMENT: { value: github.com/feedline/feedline/internal/social.KindComment }
  FollowableKind:
    model: github.com/feedline/feedline/internal/social.Kind
    enum_values:
      USER: { value: github.com/feedline/feedline/internal/social.KindUser }
      QUESTION: { value: github.com/feedline/feedline/internal/social.KindQuestion }
      TOPIC: { value: github.com/feedline/feedline/internal/social.KindTopic }
      GROUP: { value: github.com/feedline/feedline/internal/social.KindGroup }
  Audience:
    model: github.com/feedline/feedline/internal/social.Audience
    enum_values:
      EVERYONE: { value: github.com/feedline/feedline/internal/social.AudienceEveryone }
      FOLLOWERS: { value: github.com/feedline/feedline/internal/social.AudienceFollowers }
      AUTHOR: { value: github.com/feedline/feedline/internal/social.AudienceAuthor }
  Commenters:
    model: github.com/feedline/feedline/internal/social.Commenters
    enum_values:
      EVERYONE: { value: github.com/feedline/feedline/internal/social.CommentersEveryone }
      FOLLOWERS: { value: github.com/feedline/feedline/internal/social.CommentersFollowers }
      NOBODY: { value: github.com/feedline/feedline/internal/social.CommentersNobody }
  ReactionCount:
    model: github.com/feedline/feedline/internal/social.ReactionCount
  FollowOptions:
    model: github.com/feedline/feedline/internal/social.FollowOptions
  FollowOptionsInput:
    model: github.com/feedline/feedline/internal/social.FollowOptionsEdit
  Ranking:
    model: github.com/feedline/feedline/internal/social.Ranking
  RankScope:
    model: github.com/feedline/feedline/internal/feature/discover.Scope
  RelationKind:
    model: github.com/feedline/feedline/internal/feature/batch.RelationKind
  EventKind:
    model: github.com/feedline/feedline/internal/social.EventKind
  NotificationKind:
    model: github.com/feedline/feedline/internal/social.ActivityKind
    enum_values:
      FOLLOW: { value: github.com/feedline/feedline/internal/social.ActivityFollow }
      COMMENT: { value: github.com/feedline/feedline/internal/social.ActivityComment }
      LIKE: { value: github.com/feedline/feedline/internal/social.ActivityLike }
      FOLLOW_REQUEST: { value: github.com/feedline/feedline/internal/social.ActivityFollowRequest }
      FOLLOW_ACCEPTED: { value: github.com/feedline/feedline/internal/social.ActivityFollowAccepted }
      REPLY: { value: github.com/feedline/feedline/internal/social.ActivityReply }
      MENTION: { value: github.com/feedline/feedline/internal/social.ActivityMention }
      REPOST: { value: github.com/feedline/feedline/internal/social.ActivityRepost }
      POSTED: { value: github.com/feedline/feedline/internal/social.ActivityPosted }

  UpdateProfileInput:
    fields:
      handle: { omittable: true }
      name: { omittable: true }
      avatarUrl: { omittable: true }
      bio: { omittable: true }
      isPrivate: { omittable: true }
      mutedNotificationKinds: { omittable: true }
      metadata: { omittable: true }
  EditPostInput:
    fields:
      title: { omittable: true }
      content: { omittable: true }
      imageUrls: { omittable: true }
      metadata: { omittable: true }
      topicIds: { omittable: true }
      mentionIds: { omittable: true }
      labels: { omittable: true }
      expiresAt: { omittable: true }
  GroupInput:
    fields:
      name: { omittable: true }
      description: { omittable: true }
      imageUrl: { omittable: true }
      metadata: { omittable: true }
  TopicInput:
    fields:
      name: { omittable: true }
      description: { omittable: true }
      imageUrl: { omittable: true }
      metadata: { omittable: true }
