# shellcheck shell=bash
# What the rigs' build scripts share. They source this file.

project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

debian_mirror() {
    echo "${DEBIAN_MIRROR:-$(awk '/^URIs:/ {print $2; exit}' /etc/apt/sources.list.d/debian.sources)}"
}

dependencies() {
    python3 -c '
import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' <"$project/pyproject.toml"
}

# A hash of the dependencies and the named files.
recipe() { dependencies | cat - "${BASH_SOURCE[0]}" "$@" | sha256sum; }

# These take the rig's folder first. Only a folder with a stamp is ever deleted.
is_built() { [[ -f $1/rig-stamp && $(<"$1/rig-stamp") == "$2" ]]; }
stamp() { echo "$2" >"$1/rig-stamp"; }
start_afresh() {
    if [[ -f $1/rig-stamp ]]; then
        rm -rf --one-file-system "$1"
    fi
    mkdir -p "$1"
}
