#!/bin/bash
# Runs a command in the rig that build.sh made. The project, the current folder and the ptys keep their paths there.
# The command takes over this process, so signals reach it.
#
#   tools/camera_rig/enter.sh python3 -m tools.camera_rig.run demo run picamera --web 8080
set -euo pipefail

project=$(realpath "$(dirname "$0")/../..")
root=$(realpath "${EDGE_TRACKER_CAMERA_RIG:-$project/.build/camera-rig}")

if [[ ${1:-} != --unshared ]]; then
    exec unshare --mount "$0" --unshared "$@"
fi
shift

mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"
for shared in /dev/pts "$project" "$PWD"; do
    mkdir -p "$root$shared"
    mount --bind "$shared" "$root$shared"
done
exec chroot "$root" env -i -C "$PWD" PATH=/usr/bin PYTHONPATH="/opt/site:$project" \
    EDGE_TRACKER_CACHE=/var/cache/edge-tracker EDGE_TRACKER_STATE="${EDGE_TRACKER_STATE:-/tmp/state}" "$@"
