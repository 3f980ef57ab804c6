#!/bin/bash
# The rig's Python on an emulated Cortex-A53, the core of the Pi Zero 2 W. It takes Python's own arguments.
#
#   tools/arm/python.sh -m edge_tracker doctor golden
#
# With INSTRUCTION_LOG naming a file, the plugin of counter.c writes to it.
set -euo pipefail

project=$(realpath "$(dirname "$0")/../..")
root=$(realpath -m "${EDGE_TRACKER_ARM_RIG:-$project/.build/arm-rig}")

if [[ ! -f $root/opt/counter.so ]]; then
    echo "the ARM rig is not built: run make test-tools" >&2
    exit 1
fi

export PYTHONHOME=$root/usr PYTHONPATH=$root/opt/site:$project PYTHONNOUSERSITE=1
export NUMBA_CPU_NAME=cortex-a53 OPENBLAS_NUM_THREADS=1 EDGE_TRACKER_CACHE=$project/.build/arm-cache
exec qemu-aarch64 -cpu cortex-a53 -L "$root" ${INSTRUCTION_LOG:+-plugin "$root/opt/counter.so"} \
    "$root/usr/bin/python3.11" "$@"
