#!/usr/bin/env bash
# usage: main_job.sh ROOT CMAKE_OPTION...
# Builds a copy of app/ in the current folder, and checks its result on the simulator.
set -euo pipefail
rm -rf app
cp -r "$(dirname "$0")/app" app
cp "$1/examples/python/kernels.ptx" app
cmake -S app -B app/build -G Ninja "${@:2}"
cmake --build app/build
for gpu in gfx803 gfx1201; do
    [[ $(sh app/build/simulate --gpu "$gpu" -- app/build/app) == 16 ]]
done
