#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Times `run` into OpenSearch against ready-made bulk requests, and gives the cost of Lua, of joins
# and of HBase. The stream is in files, so that neither side shares the processors with a broker.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}

source "$scripts/lib/packages.sh"
source "$scripts/lib/servers.sh"

readonly least_speed_percent=85
# A job's default lanes, and the most changes that it puts into a request.
readonly lanes=4 bulk_rows=2000
readonly partitions=4 items=3 first_messages=4
readonly script='row.status = row.status:upper(); row.cents = tonumber(row.cents) + 1'

rows=100000 rounds=3 work='' token='' name='' search='' hbase=''
mapping='' last_document='' results=()
# Each case's changes in a run, and the milliseconds of its runs.
declare -A changes times

usage() {
    cat <<END
Usage: ${0##*/} [--rounds N] [ROWS]

  ROWS         orders for OpenSearch, from 1000 (default: $rows). Joined documents and HBase alone
               take 2/5 as many changes, and HBase in the middle 1/25
  --rounds N   timed runs of each case, after one to warm up (default: $rounds)

Set PENSTOCK_PROGRAM to a binary to skip the build.
Exit status: 0 measured, even if a target is missed; 1 a step or a check failed; 2 bad usage;
77 OpenSearch is missing.
END
}

bad_usage() {
    usage >&2
    exit 2
}

say() {
    printf '==> %d:%02d %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# ask METHOD URL [JSON]
ask() {
    curl --silent --show-error --fail --globoff --noproxy '*' --request "$1" "$2" \
        --header 'Accept: application/json' --header 'Content-Type: application/json' \
        ${3:+--data-binary "$3"}
}

set_up() {
    if [[ -z ${PENSTOCK_PROGRAM:-} ]]; then
        "$scripts/build.sh"
        PENSTOCK_PROGRAM=$root/build/penstock
    fi
    command -v "$PENSTOCK_PROGRAM" >/dev/null || fail "$PENSTOCK_PROGRAM is not an executable"
    PENSTOCK_PROGRAM=$(realpath -- "$(command -v "$PENSTOCK_PROGRAM")")
    install_packages curl jq
    borrow_servers opensearch hbase
    if [[ -z ${PENSTOCK_TEST_OPENSEARCH:-} ]]; then
        echo "${0##*/}: skipped, since OpenSearch is not available" >&2
        exit 77
    fi
    search=http:${PENSTOCK_TEST_OPENSEARCH#*:}
    hbase=${PENSTOCK_TEST_HBASE:+http:${PENSTOCK_TEST_HBASE#*:}}
    token=bench$EPOCHSECONDS$$
    work=$(mktemp --directory --tmpdir penstock-stores.XXXXXX)
    trap clean_up EXIT
    trap 'fail "interrupted"' INT TERM
}

drop_data() {
    ask DELETE "$search/$name" || true
    [[ -z $hbase ]] || ask DELETE "$hbase/$name/schema" || true
} &>/dev/null

drop_records() {
    local key
    ask POST "$search/penstock_records/_refresh"
    ask POST "$search/penstock_records/_delete_by_query?conflicts=proceed" \
        "{\"query\":{\"wildcard\":{\"name\":\"*$token*\"}}}"
    [[ -z $hbase ]] || ask GET "$hbase/penstock_records/*" |
        jq --raw-output --arg token "$token" '.Row[].key | select(@base64d | contains($token))' |
        tr '+/' '-_' | while read -r key; do
        ask DELETE "$hbase/penstock_records/$key?e=b64"
    done
} &>/dev/null

clean_up() {
    local status=$?
    # Each step is worth trying even if the one before it failed.
    set +e
    [[ -z $name ]] || drop_data
    drop_records
    return_servers
    if ((status == 0)); then
        rm -rf -- "$work"
    else
        echo "The job files and logs are kept in $work" >&2
    fi
}

# make_input FOLDER ORDERS ITEMS [BULK_ROWS]
make_input() (
    mkdir "$work/$1"
    cd "$work/$1"
    awk -v orders="$2" -v items="$3" -v bulk_rows="${4:-0}" -v partitions="$partitions" \
        -f "$scripts/bench-stores/rows.awk"
)

# timed CASE CHANGES COMMAND...
timed() {
    local start=${EPOCHREALTIME//[.,]/}
    "${@:3}"
    times[$1]+=" $(((${EPOCHREALTIME//[.,]/} - start) / 1000))"
    changes[$1]=$2
}

run_job() {
    "$PENSTOCK_PROGRAM" run "$work/$name/job.toml" --until-end &>"$work/$name/log" ||
        fail "the run failed: $(tail --lines=5 "$work/$name/log")"
}

# time_job CASE INPUT TARGET_KEYS [MORE_OF_THE_RULES]
# The first messages make the index or table. That is not timed, as it is not for curl.
time_job() {
    local folder=$work/$name file
    mkdir "$folder"
    cat >"$folder/job.toml" <<END
name = "$name"

[stream]
files = [$(seq --format='"p%g"' --separator=', ' 0 $((partitions - 1)))]
format = "canal"

[targets.store]
lanes = $lanes
$3

[[tables]]
from = "shop.orders"
to = "$name"
${4:-}
END
    for file in "$work/$2"/p*; do
        head --lines="$first_messages" "$file" >"$folder/${file##*/}"
    done
    run_job
    for file in "$work/$2"/p*; do
        tail --lines=+$((first_messages + 1)) "$file" >>"$folder/${file##*/}"
    done
    sync "$folder"/p*
    timed "$1" $(($(cat "$folder"/p* | wc --lines) - partitions * first_messages)) run_job
    rm -rf -- "$folder"
}

item_rule() {
    printf '[[tables]]\nfrom = "shop.items"\nto = "%s"\nparent = "order_id"\n' "$name"
}

send_bulks() {
    local file
    for file in "$work"/single/bulk-*; do
        cat <<END
next
url = "$search/$name/_bulk?filter_path=error,items.*.status,items.*.error"
header = "Content-Type: application/x-ndjson"
header = "Expect:"
data-binary = "@$file"
output = "/dev/null"
noproxy = "*"
fail
END
    done | tail --lines=+2 | curl --no-progress-meter --parallel --parallel-immediate \
        --parallel-max "$lanes" --config -
}

# expect WHAT FOUND WANTED
expect() {
    [[ $2 == "$3" ]] || fail "$name has $2 as its $1, and not $3"
}

# check_documents INDEX COUNT [QUERY]
check_documents() {
    ask POST "$search/$1/_refresh" >/dev/null
    expect "count of documents" "$(ask GET "$search/$1/_count${3:+?q=$3}" | jq .count)" "$2"
}

# check_joined ORDERS
check_joined() {
    check_documents "$name-live" "$1"
    expect "count of items" "$(ask POST "$search/$name-live/_search" \
        '{"size":0,"aggs":{"items":{"value_count":{"field":"items.id"}}}}' |
        jq .aggregations.items.value)" $(($1 * items))
}

# check_cells ORDERS
check_cells() {
    expect "count of rows" "$(ask GET "$hbase/$name/*?column=d:id" | jq '.Row | length')" "$1"
}

# Nothing else would notice if Penstock's documents and the ready-made ones drifted apart.
check_last_document() {
    local found
    found=$(ask GET "$search/$name/_doc/$rows" |
        jq --compact-output '[._version, (._source | ._penstock |= sub(".*@"; ""))]')
    expect "last document" "$found" "${last_document:=$found}"
}

case_plain() {
    time_job plain single "url = '$PENSTOCK_TEST_OPENSEARCH'"
    check_documents "$name-live" "$rows"
    check_last_document
    mapping=$(ask GET "$search/$name/_mapping" | jq '.[]')
}

case_curl() {
    ask PUT "$search/$name" "$mapping" >/dev/null
    timed curl "$rows" send_bulks
    check_documents "$name" "$rows"
    check_last_document
}

case_lua() {
    time_job lua single "url = '$PENSTOCK_TEST_OPENSEARCH'" "filters = [{ lua = '$script' }]"
    check_documents "$name-live" "$rows" 'status.keyword:/%5BA-Z%5D*/'
}

case_joined() {
    time_job joined joined "url = '$PENSTOCK_TEST_OPENSEARCH'" "$(item_rule)"
    check_joined "$joined_orders"
}

case_hbase() {
    time_job hbase hbase "url = '$PENSTOCK_TEST_HBASE'"
    check_cells "$hbase_orders"
}

case_middle() {
    time_job middle middle \
        "url = '$PENSTOCK_TEST_HBASE'"$'\n'"search = '$PENSTOCK_TEST_OPENSEARCH'" "$(item_rule)"
    check_cells "$middle_orders"
    check_joined "$middle_orders"
}

# measure ROUND CASE...
measure() {
    local each
    for each in "${@:2}"; do
        name=$token$each$1
        "case_$each"
        drop_data
    done
}

# speed_of CASE
# Changes a second, in its median run.
speed_of() {
    local sorted
    # shellcheck disable=SC2086 # A word for each run.
    mapfile -t sorted < <(printf '%s\n' ${times[$1]} | sort --numeric-sort)
    echo $((changes[$1] * 1000 / sorted[rounds / 2]))
}

hundredths() {
    printf '%d.%02d' $(($1 / 100)) $(($1 % 100))
}

# record CASE TITLE
record() {
    local speed
    speed=$(speed_of "$1")
    results+=("$(printf '%-30s%9d%10d%9s  %s' "$2" "${changes[$1]}" "$speed" \
        "$(hundredths $((speed * 100 / $(speed_of curl))))" "${times[$1]# }")")
}

report() {
    local percent verdict=met
    record curl "bulk requests by curl"
    record plain "run"
    record lua "run, with Lua"
    record joined "run, joined in OpenSearch"
    if [[ -n $hbase ]]; then
        record hbase "run, HBase alone"
        record middle "run, joined through HBase"
    fi
    percent=$(($(speed_of plain) * 100 / $(speed_of curl)))
    ((percent >= least_speed_percent)) || verdict=MISSED

    printf '\nCanal messages from %d files; %d connections; up to %d documents a request.\n' \
        "$partitions" "$lanes" "$bulk_rows"
    printf 'A run is timed from its start to its exit, once its tables exist. A joined order has %d items.\n\n' "$items"
    printf '%-30s%9s%10s%9s  %s\n' CASE CHANGES "A SECOND" "OF CURL" "RUNS, IN MS"
    printf '%s\n' "${results[@]}" ""
    echo "$verdict: run has $(hundredths "$percent") of curl's speed;" \
        "at least $(hundredths "$least_speed_percent")"
    [[ -n $hbase ]] || echo "SKIPPED: HBase is not available"
}

main() {
    local round cases=(lua joined)
    while (($# > 0)); do
        case $1 in
            -h | --help) usage && exit ;;
            --rounds)
                [[ ${2:-} =~ ^[1-9][0-9]?$ ]] || bad_usage
                rounds=$2
                shift
                ;;
            *)
                [[ $1 =~ ^[1-9][0-9]{3,7}$ ]] || bad_usage
                rows=$1
                ;;
        esac
        shift
    done
    readonly joined_orders=$((rows / 10)) hbase_orders=$((rows * 2 / 5)) middle_orders=$((rows / 100))

    set_up
    [[ -z $hbase ]] || cases+=(hbase middle)
    make_input single "$rows" 0 "$bulk_rows"
    make_input joined "$joined_orders" "$items"
    make_input hbase "$hbase_orders" 0
    make_input middle "$middle_orders" "$items"

    say "Warming up"
    measure 0 plain curl "${cases[@]}"
    times=()
    for ((round = 1; round <= rounds; ++round)); do
        say "Round $round of $rounds"
        # In turns, so that neither is always the one on the warmer server.
        if ((round % 2)); then
            measure "$round" curl plain "${cases[@]}"
        else
            measure "$round" plain curl "${cases[@]}"
        fi
    done
    report
}

main "$@"
