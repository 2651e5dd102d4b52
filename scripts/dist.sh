#!/bin/sh
# Usage: dist.sh VERSION
#
# Builds dist/feedline_VERSION_OS_ARCH.tar.gz for each of $PLATFORMS, and dist/checksums.txt.
set -eu
cd "$(dirname "$0")/.."
version=${1:?usage: dist.sh VERSION}

rm -rf dist
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	os=${platform%/*} arch=${platform#*/}
	name=feedline_${version}_${os}_$arch
	echo "Building dist/$name.tar.gz"
	mkdir -p "dist/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
		go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/feedline" .
	for file in README.md LICENSE CHANGELOG.md schema.graphqls docs; do
		[ ! -e "$file" ] || cp -R "$file" "dist/$name/"
	done
	COPYFILE_DISABLE=1 tar -C dist -czf "dist/$name.tar.gz" "$name"
	rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum -- *.tar.gz
else
	shasum -a 256 -- *.tar.gz
fi >checksums.txt
