#!/bin/sh
# Usage: install-deps.sh [--check] postgres|redis|pgbouncer|node|node22|chromium...
#
# Installs those of the named programs that are missing, with apt or Homebrew.
# Node.js comes from conda-forge instead, where there is micromamba and NODE_PREFIX names a folder for it.
# With --check it installs nothing: it names the first that is missing, and fails.
set -eu

have() { command -v "$1" >/dev/null 2>&1; }

fail() {
	echo "$*" >&2
	exit 1
}

# internal/cli/localstack/daemon/find.go looks in the same places.
have_postgres() {
	for program in "$(command -v postgres || true)" \
		/usr/lib/postgresql/*/bin/postgres \
		/usr/pgsql-*/bin/postgres \
		/opt/homebrew/opt/postgresql*/bin/postgres \
		/usr/local/opt/postgresql*/bin/postgres \
		/home/linuxbrew/.linuxbrew/opt/postgresql*/bin/postgres \
		/Applications/Postgres.app/Contents/Versions/*/bin/postgres; do
		[ -x "${program%/*}/initdb" ] || continue
		major=$("$program" --version | sed -n 's/.*(PostgreSQL) \([0-9]*\).*/\1/p')
		[ "${major:-0}" -lt 14 ] || return 0
	done
	return 1
}

have_redis() { have redis-server || have valkey-server; }

# Debian keeps it in /usr/sbin, which is not on an ordinary user's PATH. internal/test/testenv looks there too.
have_pgbouncer() { have pgbouncer || [ -x /usr/sbin/pgbouncer ]; }

# These are the versions that Vite runs on.
have_node() {
	have node && have npm && node -e '
		const [major, minor] = process.versions.node.split(".").map(Number);
		process.exit(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19) ? 0 : 1)'
}

# PostGraphile, in the benchmark, needs this version.
have_node22() { have_node && node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)'; }

# web/playwright.config.ts looks in the same places.
have_chromium() {
	[ -n "${CHROMIUM_BIN:-}" ] || have chromium-headless-shell || have chromium || have chromium-browser || have google-chrome ||
		[ -d /Applications/Chromium.app ] || [ -d "/Applications/Google Chrome.app" ]
}

describe() {
	case $1 in
	postgres) title="PostgreSQL 14 or later" apt="postgresql" brew="postgresql@17" ;;
	redis) title="Redis or Valkey" apt="redis-server" brew="redis" ;;
	pgbouncer) title="PgBouncer" apt="pgbouncer" brew="pgbouncer" ;;
	node) title="Node.js 22.12 or later (or 20.19 to 20.x), with npm" apt="nodejs npm" brew="node" ;;
	node22) title="Node.js 22.12 or later, with npm" apt="nodejs npm" brew="node" ;;
	chromium) title="Chromium" apt="chromium" brew="--cask google-chrome" ;;
	*) fail "usage: $0 [--check] postgres|redis|pgbouncer|node|node22|chromium..." ;;
	esac
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_offers() {
	candidate=$(LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p')
	[ -n "$candidate" ] && dpkg --compare-versions "$candidate" ge "$2"
}

apt_installed() { dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'; }

# Debian starts a service for each server that it installs. Feedline runs its own instances.
turn_off_service() {
	echo "Turning off the system service $1, which Feedline does not use."
	if [ -d /run/systemd/system ]; then
		as_root systemctl disable --now --quiet "$1"
	else
		as_root service "$1" stop >/dev/null
	fi || echo "The service $1 may still be running." >&2
}

install_with_apt() {
	[ "$(id -u)" -eq 0 ] || have sudo || fail "Missing: $title. As root, run: apt-get install $apt"
	echo "Installing $title: apt-get install $apt"
	if [ -z "${updated:-}" ]; then
		as_root apt-get update -qq || echo "apt-get update failed; trying with the package lists at hand." >&2
		updated=yes
	fi
	service=
	case $1 in
	postgres)
		apt_offers postgresql 14 || fail "apt offers no $title here: see https://www.postgresql.org/download/"
		apt_installed postgresql-common || service=postgresql
		;;
	redis)
		apt_offers redis-server 0 || apt=valkey-server
		apt_installed "$apt" || service=$apt
		;;
	pgbouncer) apt_installed pgbouncer || service=pgbouncer ;;
	node) apt_offers nodejs 20.19 || fail "Missing: $title. apt's is too old: see https://nodejs.org/en/download" ;;
	node22) apt_offers nodejs 22.12 || fail "Missing: $title. apt's is too old: see https://nodejs.org/en/download" ;;
	chromium) ! apt_offers chromium-headless-shell 0 || apt="chromium-headless-shell fonts-dejavu-core" ;;
	esac
	# shellcheck disable=SC2086 # $apt is a list.
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		-o DPkg::Lock::Timeout=120 $apt >/dev/null || fail "Could not install $title: apt-get install $apt failed."
	[ -z "$service" ] || turn_off_service "$service"
}

install_with_brew() {
	echo "Installing $title: brew install $brew"
	# shellcheck disable=SC2086 # $brew is a list.
	brew install $brew || fail "Could not install $title: brew install $brew failed."
}

install_node_with_micromamba() {
	"$(dirname "$0")/step.sh" "Installing Node.js from conda-forge in $NODE_PREFIX." \
		micromamba create --yes --prefix "$NODE_PREFIX" --override-channels --channel conda-forge "nodejs>=22.13" ||
		fail "Could not install $title: see https://nodejs.org/en/download"
	hash -r
}

check_only=
if [ "${1:-}" = --check ]; then
	check_only=yes
	shift
fi

missing=
for name; do
	describe "$name"
	"have_$name" && continue
	if [ -n "$check_only" ]; then
		echo "$title"
		exit 1
	elif [ "${name%22}" = node ] && [ -n "${NODE_PREFIX:-}" ] && have micromamba; then
		install_node_with_micromamba
	elif have apt-get && have dpkg; then
		install_with_apt "$name"
	elif have brew; then
		install_with_brew
	fi
	"have_$name" || missing="${missing:+$missing; }$title"
done
[ -z "$missing" ] || fail "Missing: $missing. Install that so that it is on the PATH, then try again."
