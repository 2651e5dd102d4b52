schema: [schema.graphqls]

exec:
  package: generated
  filename: generated/executor.go

model:
  package: generated
  filename: generated/models.go

autobind: [github.com/feedline/feedline/bench/batched/model]

omit_complexity: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true

models:
  Timestamp:
    model: github.com/99designs/gqlgen/graphql.Int64
