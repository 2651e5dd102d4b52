version: "2"

run:
  build-tags: [soak]
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/feedline/feedline]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck and unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - rowserrcheck
    - sloglint
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets:
      - std-error-handling # The errors of Close, Flush, Remove and printing rarely leave anything to do.
    paths:
      - node_modules # Some npm packages ship Go files.
    rules:
      # Tests and the benchmark handle only their own files, servers and made-up passwords.
      - path: (_test\.go$|^internal/test/|^bench/)
        linters: [gosec]
      # Tests close their streams in t.Cleanup, which it cannot follow.
      - path: (_test\.go$|^internal/test/)
        linters: [bodyclose]

  settings:
    exhaustive:
      # A default does not excuse a missing case, so a new kind shows every switch that must know of it.
      # Other packages' enums, such as the kinds of a query's values, do not grow with Feedline.
      ignore-types: ^(github\.com/(vektah|coder|99designs)|reflect|go/)
    nolintlint:
      require-explanation: true
      require-specific: true
    gosec:
      excludes:
        - G104 # Unchecked errors: errcheck reports them.
        - G115 # Integer conversions: it flags each one, whatever the range.
        - G204 # Programs with variable arguments: the private stack runs them, never through a shell.
        - G304 # Files with variable names: the operator names them on the command line.
        - G404 # math/rand: jitter and sample data need no secrecy.
        - G702 # As G204, for programs found through the operator's PATH.
        - G705 # Request data in a reply: every reply is JSON, and says so.
        - G703 # As G304, for paths from the operator's environment.
    depguard:
      # Imports point down the layers: cli > api > graph > feature > view > storage > social, base.
      # Tests may import what they like. In each rule the longest matching prefix decides.
      rules:
        leaves:
          list-mode: lax
          files: ["**/internal/{social,base}/**", "!$test"]
          allow: [github.com/feedline/feedline/internal/base/collect, github.com/feedline/feedline/internal/base/tracing]
          deny:
            - { pkg: github.com/feedline/feedline, desc: social and base import nothing above them }
        storage:
          list-mode: lax
          files: ["**/internal/storage/**", "!$test"]
          allow:
            - github.com/feedline/feedline/internal/storage
            - github.com/feedline/feedline/internal/social
            - github.com/feedline/feedline/internal/base
            - github.com/feedline/feedline/migrations
          deny:
            - { pkg: github.com/feedline/feedline, desc: "storage imports only social, base and the migrations" }
        redis:
          list-mode: lax
          files: ["**/internal/storage/{window,redisdb}/**", "!$test"]
          deny:
            - { pkg: github.com/feedline/feedline/internal/storage/postgres, desc: only a feature or a view joins Redis to PostgreSQL }
        postgres:
          list-mode: lax
          files: ["**/internal/storage/postgres/**", "!$test"]
          deny:
            - { pkg: github.com/feedline/feedline/internal/storage/window, desc: only a feature or a view joins PostgreSQL to Redis }
            - { pkg: github.com/feedline/feedline/internal/storage/redisdb, desc: only a feature or a view joins PostgreSQL to Redis }
        view:
          list-mode: lax
          files: ["**/internal/view/**", "!$test"]
          allow:
            - github.com/feedline/feedline/internal/view
            - github.com/feedline/feedline/internal/storage
            - github.com/feedline/feedline/internal/social
            - github.com/feedline/feedline/internal/base
          deny:
            - { pkg: github.com/feedline/feedline, desc: view imports only the layers below it }
        feature:
          list-mode: lax
          # Package batch hands each of a backend's changes to its feature, so it alone imports others.
          files: ["**/internal/feature/**", "!**/internal/feature/batch/**", "!$test"]
          allow:
            - github.com/feedline/feedline/internal/view
            - github.com/feedline/feedline/internal/storage
            - github.com/feedline/feedline/internal/social
            - github.com/feedline/feedline/internal/base
            - github.com/feedline/feedline/internal/feature/external # which the features that a backend writes to share
            - github.com/feedline/feedline/internal/feature/transfer/ # its own sub-packages
          deny:
            - { pkg: github.com/feedline/feedline, desc: "a feature imports the layers below it, and no other feature" }
        graph:
          list-mode: lax
          files: ["**/graph/*.go", "**/graph/{generated,loader,model,push,scalar,writer}/**", "!$test"]
          deny:
            - { pkg: github.com/feedline/feedline/internal/storage, desc: resolvers call a feature }
            - { pkg: github.com/feedline/feedline/internal/api, desc: api imports graph }
            - { pkg: github.com/feedline/feedline/internal/cli, desc: cli imports graph }
        api:
          list-mode: lax
          files: ["**/internal/api/**", "!$test"]
          deny:
            - { pkg: github.com/feedline/feedline/internal/storage/postgres, desc: api reaches the database through graph }
            - { pkg: github.com/feedline/feedline/internal/cli, desc: cli imports api }
        # Inside api, imports point this way: httpapi > operation > limit > query, and operation > subgraph.
        operation:
          list-mode: lax
          files: ["**/internal/api/operation/**", "!$test"]
          deny:
            - { pkg: github.com/feedline/feedline/internal/api/httpapi, desc: an operation does not know its transport }
        subgraph:
          list-mode: lax
          files: ["**/internal/api/subgraph/**", "!$test"]
          deny:
            - { pkg: github.com/feedline/feedline/internal/api, desc: subgraph imports no other api package }
        limit:
          list-mode: lax
          files: ["**/internal/api/limit/**", "!$test"]
          allow:
            - github.com/feedline/feedline/internal/api/query
          deny:
            - { pkg: github.com/feedline/feedline/internal/api, desc: "of the api packages, limit imports only query" }
        query:
          list-mode: lax
          files: ["**/internal/api/query/**", "!$test"]
          deny:
            - { pkg: github.com/feedline/feedline/internal/api, desc: query imports no other api package }
        drivers:
          list-mode: lax
          files:
            - "!**/internal/{storage,test,base/memory,cli/localstack}/**"
            - "!**/bench/**"
            - "!$test"
          deny:
            - { pkg: github.com/uptrace/bun, desc: all SQL lives in internal/storage/postgres }
            - { pkg: github.com/jackc/pgx, desc: all SQL lives in internal/storage/postgres }
            - { pkg: github.com/riverqueue/river, desc: the job queue lives in internal/storage/postgres }
            - { pkg: github.com/redis/go-redis, desc: "use internal/storage/redisdb, which keeps builds fast" }
            - { pkg: github.com/maypok86/otter, desc: "use internal/base/memory, which keeps builds fast" }
        test-support:
          list-mode: lax
          files:
            - "!**/internal/test/**"
            - "!**/bench/**"
            - "!$test"
          deny:
            - { pkg: github.com/feedline/feedline/internal/test, desc: it is for tests }
