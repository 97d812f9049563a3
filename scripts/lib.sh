# shellcheck shell=sh
# What the set-up scripts share.

say() { echo "setup: $*" >&2; }

fail() {
	say "$*"
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
	say "installing $*"
	if have apt-get; then
		as_root apt-get update -qq || say "some package lists could not be updated"
		as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
	else
		brew install "$@"
	fi
}
