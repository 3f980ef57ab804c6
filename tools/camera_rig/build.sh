#!/bin/bash
# Builds a Debian 13 root with real picamera2 on libcamera's virtual camera, and the project's dependencies.
# Needs root and mmdebstrap. It builds again only when this script or the dependencies change.
#
#   EDGE_TRACKER_CAMERA_RIG   the folder to build in (default: .build/camera-rig)
#   DEBIAN_MIRROR             the archive to install from (default: the one that this machine's apt uses)
set -euo pipefail

# shellcheck source=tools/rig.sh
source "$(dirname "$0")/../rig.sh"
root=$(realpath -m "${EDGE_TRACKER_CAMERA_RIG:-$project/.build/camera-rig}")
wanted=$(recipe "$0")

if is_built "$root" "$wanted"; then
    exit 0
fi
if ((EUID != 0)); then
    echo "the camera rig is a chroot, so it needs root" >&2
    exit 1
fi

echo "building the camera rig in $root (about a minute)" >&2
mirror=$(debian_mirror)
start_afresh "$root"
# The virtual camera needs libcamera 0.8, which Debian 13 has as a backport.
mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io --aptopt='APT::Default-Release "trixie-backports"' \
    --include=python3,python3-libcamera,libcamera-ipa,python3-prctl,python3-libarchive-c \
    trixie "$root" "deb $mirror trixie main" "deb $mirror trixie-backports main"
stamp "$root" unfinished

install=(python3 -m pip install --quiet --no-compile --root-user-action=ignore --target "$root/opt/site")
"${install[@]}" --no-deps picamera2==0.3.38 PiDNG
"${install[@]}" --python-version 3.13 --only-binary=:all: --requirement /dev/stdin \
    numpy==2.2.4 jsonschema OpenEXR piexif simplejpeg videodev2 \
    hypothesis pytest pytest-timeout <<<"$(dependencies)"

mkdir -p "$root/opt/frames" "$root/usr/share/libcamera/pipeline/virtual"
cat >"$root/usr/share/libcamera/pipeline/virtual/virtual.yaml" <<'END'
%YAML 1.1
---
"Virtual0":
  supported_formats:
  - {width: 640, height: 480, frame_rates: [5, 120]}
  - {width: 320, height: 240, frame_rates: [5, 120]}
  - {width: 384, height: 240, frame_rates: [5, 120]}
  frames:
    path: "/opt/frames"
  model: "virtual"
END
chroot "$root" env -i PYTHONPATH=/opt/site /usr/bin/python3 -c '
from PIL import Image
Image.new("RGB", (640, 480), "gray").save("/opt/frames/0.jpg")'
stamp "$root" "$wanted"
