#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Installs what is missing, builds a .deb for this release of Debian, and prints its path.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}
readonly folder=$root/build/package

source "$scripts/lib/packages.sh"

install_packages dpkg-dev file
"$scripts/build.sh"
rm -rf -- "$folder"
umask 022
cpack --config "$root/build/CPackConfig.cmake" -B "$folder" >&2
echo "$folder"/*.deb
