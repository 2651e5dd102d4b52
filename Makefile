GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/tools/$(GOLANGCI_LINT_VERSION)/golangci-lint

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
WEB_SOURCES := schema.graphqls $(shell find web \( -name node_modules -o -name dist -o -name generated \
	-o -name test-results \) -prune -o -type f ! -name '*.go' -print)
FEDERATION_PACKAGES := examples/federation/node_modules/.package-lock.json
EXAMPLE_PACKAGES := examples/backend/node_modules/.package-lock.json $(FEDERATION_PACKAGES)

# scripts/install-deps.sh puts conda-forge's Node.js here.
export NODE_PREFIX := $(CURDIR)/bin/tools/node
export PATH := $(NODE_PREFIX)/bin:$(PATH)

MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help run run-federation build test test-go test-race test-web lint lint-go lint-web check-generated generate soak bench dist clean \
	servers binary web-pages node22

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

run: ## Build and serve, on a private PostgreSQL and Redis unless DATABASE_URL and REDIS_URL are set
	@[ -n "$$DATABASE_URL$$REDIS_URL" ] || $(MAKE) servers
	@$(MAKE) build
	@exec bin/feedline serve $(ARGS)

run-federation: servers $(FEDERATION_PACKAGES) ## Serve examples/federation: Feedline, an application and a gateway
	@$(MAKE) binary
	@cd examples/federation && exec npm start --silent

build: ## Build bin/feedline, with the web pages if Node.js is there
	@if ! missing=$$(scripts/install-deps.sh --check node); then \
		echo "Going on without the web pages: building them needs $$missing."; \
	elif ! $(MAKE) -s bin/.web-built; then \
		echo "Going on without the web pages: their build failed."; \
	fi
	@$(MAKE) binary

# The race test is one long test that leaves a core idle, so the browser tests run beside it.
test: test-go ## Run all tests, installing what they need
	@$(MAKE) test-race & race=$$!; $(MAKE) test-web; web=$$?; wait $$race && exit $$web

# Tests spend a part of their time waiting for servers, so one more runs at once than there are cores.
test-go: servers ## Run the Go tests; ARGS go to go test
	@scripts/install-deps.sh pgbouncer
	go test -timeout 30m -parallel $$(($$(getconf _NPROCESSORS_ONLN) + 1)) $(ARGS) ./...

test-race: servers ## Run the feed's model test under the race detector, which needs a C compiler
	go test -race -count 1 -run '^TestFeedEqualsTheModel$$' ./internal/test/e2e -rapid.checks=4

test-web: servers ## Run the browser and client tests
	@scripts/install-deps.sh node chromium
	@$(MAKE) -s web-pages binary
	@scripts/step.sh "Compiling Feedline as it is without Node.js." \
		go build -overlay web/tests/support/without-pages.json -o bin/feedline-without-pages .
	cd web && FEEDLINE_BIN="$(CURDIR)/bin/feedline" npm test

lint: lint-go lint-web check-generated ## Run all static checks

lint-go: $(GOLANGCI_LINT) ## Run golangci-lint, go vet included, and check that go.mod is tidy
	$(GOLANGCI_LINT) run
	go mod tidy -diff

lint-web: web/node_modules/.package-lock.json $(EXAMPLE_PACKAGES) ## Run ESLint, Prettier and the TypeScript compiler
	cd web && npm run lint && npm run typecheck && npm run check-examples

check-generated: ## Regenerate the Go code, and fail if that changed it
	@scripts/check-generated.sh

generate: ## Regenerate the Go code from schema.graphqls
	go run ./graph/writergen
	cd bench/batched && go tool gqlgen generate

soak: servers ## Run the slow fault and load tests
	go test -tags soak -run Soak -count 1 -timeout 60m $(ARGS) ./internal/test/e2e/

bench: servers ## Run the benchmark; ARGS go to it
	go run ./bench $(ARGS)

dist: bin/.web-built ## Build release archives and their checksums in dist/
	scripts/dist.sh "$(VERSION)"

clean: ## Remove what was built; the data in .feedline stays
	rm -rf bin dist web/node_modules web/dist/* bench/postgraphile/node_modules examples/*/node_modules

servers:
	@scripts/install-deps.sh postgres redis

web-pages: bin/.web-built $(EXAMPLE_PACKAGES)

node22:
	@scripts/install-deps.sh node22

binary:
	@scripts/step.sh "Compiling Feedline. The first time takes a few minutes." \
		go build -ldflags "-X main.version=$(VERSION)" -o bin/feedline .

bin/.web-built: web/node_modules/.package-lock.json $(WEB_SOURCES)
	@cd web && ../scripts/step.sh "Building the web pages." npm run --silent build
	@mkdir -p bin && touch $@

web/node_modules/.package-lock.json: web/package.json web/package-lock.json
	@scripts/install-deps.sh node
	@cd web && ../scripts/step.sh "Fetching the web pages' packages." npm ci --prefer-offline

examples/%/node_modules/.package-lock.json: examples/%/package.json examples/%/package-lock.json
	@scripts/install-deps.sh node
	@cd examples/$* && ../../scripts/step.sh "Fetching the packages of examples/$*." npm ci --prefer-offline

bench/postgraphile/node_modules/.package-lock.json: bench/postgraphile/package-lock.json | node22
	cd bench/postgraphile && npm ci --prefer-offline --ignore-scripts

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
