#!/bin/sh
# Fails if gqlgen would change graph/ or the benchmark's batched server. It compares with the working
# tree, so it needs no commit.
set -eu
cd "$(dirname "$0")/.."

before=$(mktemp -d)
trap 'rm -rf "$before"' EXIT
cp -R graph bench/batched "$before"

go run ./graph/writergen
(cd bench/batched && go tool gqlgen generate)
if ! diff -rq "$before/graph" graph || ! diff -rq "$before/batched" bench/batched; then
	echo "The generated code was out of date with its schema. It is regenerated now: commit it." >&2
	exit 1
fi
