#!/usr/bin/env bash
# run.sh BUILD: links BUILD's objects, made with ThreadSanitizer, and runs each command that has threads.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

setting() { sed -n "s/^$1 = //p" "$build/Makefile"; }
read -ra compile <<<"$(setting CC) $(setting CFLAGS) $(setting DEPS_CFLAGS)"
"${compile[@]}" -c -o "$build/locks.o" "$here/locks.c"
wraps=$(sed -n 's/.*"__wrap_\(.*\)".*/-Wl,--wrap=\1/p' "$here/locks.c" | xargs)
rm -f "$build/ksim"
make -s -C "$build" -j"$(getconf _NPROCESSORS_ONLN)" ksim AM_LDFLAGS="locks.o $wraps" >/dev/null

# Status 1 is an expectation that failed, and ThreadSanitizer's is 66.
try() {
    local status=0
    G_SLICE=always-malloc TSAN_OPTIONS="suppressions='$here/suppressions'" "$build/ksim" "$@" -j 4 \
        >/dev/null 2>"$scratch/errors" || status=$?
    if [ $status -gt 1 ]; then cat "$scratch/errors" >&2 && exit 1; fi
    echo "no race in $1 $(basename "$2")"
}

try sweep "$here/shared.yaml" --vary nodeGroups.pool.size=1..3 --vary 'workloads.report.timeZone=UTC,Asia/Tokyo' \
    --runs 4 --out "$scratch/sweep"
try survive "$here/shared.yaml"
try fix "$here/shared.yaml"
try fix "$here/../../scenarios/zonal-volume.yaml"
for scenario in "$here/shared.yaml" "$here"/../../scenarios/*.yaml; do try compare "$scenario" --runs 4; done
