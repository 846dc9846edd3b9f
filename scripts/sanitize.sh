#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Builds the program with sanitizers, and gives it to the tests that run it, actors and all.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}

source "$scripts/lib/caf.sh"
source "$scripts/lib/servers.sh"

case ${1:-} in
    address)
        # As a shared library beside ASan, UBSan ignores log_path, and nobody would see its reports.
        options=(
            -DCMAKE_CXX_FLAGS="-fsanitize=address,undefined -D_GLIBCXX_ASSERTIONS"
            -DCMAKE_EXE_LINKER_FLAGS="-static-libasan -static-libubsan"
        )
        ;;
    thread) options=(-DCMAKE_CXX_FLAGS=-fsanitize=thread) ;;
    *)
        echo "Usage: ${0##*/} address|thread [TEST...]    (address includes UBSan)" >&2
        exit 2
        ;;
esac
readonly build=$root/build/$1
readonly reports=$build/reports

"$scripts/build.sh" app_tests migration_tests
[[ $1 != thread ]] || options+=(-DCAF_CORE="$(instrumented_caf)")
cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DBUILD_TESTING=OFF \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-g1 -DCMAKE_COMPILE_WARNING_AS_ERROR=OFF \
    "${options[@]}"
cmake --build "$build" --parallel "$(nproc)"
borrow_servers kafka mariadb mysql

# In files, since the tests expect many a process to fail, or kill it.
rm -rf -- "$reports"
mkdir -- "$reports"
export ASAN_OPTIONS=log_path=$reports/asan
export UBSAN_OPTIONS=log_path=$reports/ubsan:print_stacktrace=1
export TSAN_OPTIONS=log_path=$reports/tsan:suppressions=$root/tests/tsan/suppressions
status=0
for suite in app_tests migration_tests; do
    PENSTOCK_PROGRAM=$build/penstock "$root/build/tests/$suite" "${@:2}" || status=$?
done
count=$(find "$reports" -type f -size +0 | wc --lines)
echo "processes with a sanitizer's report: $count"
((count == 0)) || echo "They are in $reports"
((status == 0 && count == 0))
