#!/bin/bash
# Unpacks Debian 12's aarch64 Python, with its NumPy version and the project's dependencies, for python.sh to run.
# Needs mmdebstrap and gcc. It builds again only when its sources or the dependencies change.
#
#   EDGE_TRACKER_ARM_RIG   the folder to build in (default: .build/arm-rig)
#   DEBIAN_MIRROR          the archive to install from (default: the one that this machine's apt uses)
set -euo pipefail

# shellcheck source=tools/rig.sh
source "$(dirname "$0")/../rig.sh"
root=$(realpath -m "${EDGE_TRACKER_ARM_RIG:-$project/.build/arm-rig}")
plugin=$project/tools/arm/counter.c
wanted=$(recipe "$0" "$plugin")

if is_built "$root" "$wanted"; then
    exit 0
fi

echo "building the ARM rig in $root" >&2
mirror=$(debian_mirror)
start_afresh "$root"
mode=chrootless
((EUID != 0)) || mode=root
mmdebstrap --quiet --mode=$mode --variant=extract --architectures=arm64 --include=python3,libgomp1,libstdc++6,zlib1g \
    bookworm "$root" "deb $mirror bookworm main"
stamp "$root" unfinished

# pip does not work out the older tags for a foreign platform, so every glibc up to Bookworm's is named.
python3 -m pip install --quiet --root-user-action=ignore --no-warn-conflicts --target "$root/opt/site" \
    --python-version 3.11 --only-binary=:all: --platform=manylinux{2014,_2_{17..36}}_aarch64 \
    --requirement /dev/stdin numpy==1.24.2 <<<"$(dependencies)"

gcc -O2 -Wall -Werror -shared -fPIC "$plugin" -o "$root/opt/counter.so"
stamp "$root" "$wanted"
