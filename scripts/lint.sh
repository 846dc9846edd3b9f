#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Runs every formatter and linter on everything, tests included. With --install, only installs them.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts
# The default version fails on std::views, and versions format differently.
readonly llvm=22
readonly folders=(actors app config connectors core migration replay state tests)
readonly web=app/console/web
readonly generated='web_files|without_\w+'

source "$scripts/lib/packages.sh"
source "$scripts/lib/web.sh"

install_packages "clang-format-$llvm" "clang-tidy-$llvm" shellcheck
install_web_tools
[[ -f $scripts/../build/build.ninja ]] || "$scripts/build.sh" build.ninja
[[ ${1:-} != --install ]] || exit 0
cd "$scripts/.."

web_tool prettier --log-level warn --print-width 100 --check "$web"
web_tool eslint --config scripts/lib/eslint.config.cjs "$web"
web_tool tsc --project "$web"
find "${folders[@]}" -name '*.[ch]pp' -print0 | xargs -0 "clang-format-$llvm" --dry-run --Werror
find scripts .ci -type f \( -name '*.sh' -o -name run \) -print0 | xargs -0 shellcheck --external-sources
shellcheck packaging/debian/{postinst,prerm,postrm}
# A folder of its own has today's list of files, and does not disturb a build that is under way.
cmake -S . -B build/lint -G Ninja --log-level=WARNING >/dev/null
"run-clang-tidy-$llvm" -p build/lint -j "$(nproc)" -quiet -hide-progress "^(?!.*/($generated)\.cpp$)"
echo "No findings."
