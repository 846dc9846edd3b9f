#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Carries one of the example migrations through on real servers, while a client writes.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts

source "$scripts/migrate/harness.sh"

usage() {
    cat <<END
Usage: ${0##*/} merge|new-ids|rehash [--small]

  merge     8 regional shards become one database; switch, and roll back
  new-ids   2 shards with clashing ids become one table with new ids
  rehash    256 tables become 4,096; rehearse, move users by percent, and roll back
  --small   fewer rows, 2 regions, and 8 tables to 32

Set PENSTOCK_PROGRAM to a binary to skip the build.
Exit status: 0 verified; 1 a step or a check failed; 2 bad usage; 77 a server is missing.
END
}

main() {
    local argument scenario='' small=false
    for argument in "$@"; do
        case $argument in
            merge | new-ids | rehash)
                [[ -z $scenario ]] || bad_usage
                scenario=$argument
                ;;
            --small) small=true ;;
            -h | --help) usage && exit ;;
            *) bad_usage ;;
        esac
    done
    [[ -n $scenario ]] || bad_usage

    # shellcheck source=/dev/null
    source "$scripts/migrate/$scenario.sh"
    ! $small || shrink
    set_up
    migrate
    say "Verified"
}

main "$@"
