#!/bin/sh
# Fails if gqlgen would change graph/. It compares with the working tree, so it needs no commit.
set -eu
cd "$(dirname "$0")/.."

before=$(mktemp -d)
trap 'rm -rf "$before"' EXIT
cp -R graph "$before"

go tool gqlgen generate
if ! diff -rq "$before/graph" graph; then
	echo "graph/ was out of date with schema.graphqls. It is regenerated now: commit it." >&2
	exit 1
fi
