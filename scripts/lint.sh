#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Runs clang-format, shellcheck and clang-tidy on everything, tests included.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts
# The default version fails on std::views, and versions format differently.
readonly llvm=22
readonly folders=(actors app config connectors core migration state tests)

source "$scripts/lib/packages.sh"

install_packages "clang-format-$llvm" "clang-tidy-$llvm" shellcheck
"$scripts/build.sh" build.ninja
cd "$scripts/.."

find "${folders[@]}" -name '*.[ch]pp' -print0 | xargs -0 "clang-format-$llvm" --dry-run --Werror
find scripts .ci -type f \( -name '*.sh' -o -name run \) -print0 | xargs -0 shellcheck --external-sources
find "${folders[@]}" -name '*.cpp' -print0 |
    xargs -0 --max-procs="$(nproc)" --max-args=1 "clang-tidy-$llvm" -p build --quiet
echo "No findings."
