#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Checks the alert rules and the dashboard with promtool, and against the metrics of a real run:
# `check-monitoring.sh [PROGRAM]`. With no program, it builds one.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}
readonly penstock=${1:-$root/build/penstock} monitoring=$root/monitoring
readonly tools=${XDG_CACHE_HOME:-$HOME/.cache}/penstock/promtool

source "$scripts/lib/packages.sh"

fail() {
    echo "check-monitoring.sh: $*" >&2
    exit 1
}

clean_up() {
    if [[ -n ${run:-} ]] && kill "$run" 2>/dev/null; then
        wait "$run" || true
    fi
    rm -rf -- "$work"
}

# Debian 12 has it only in the server's package, which would start a service. So it is unpacked.
find_promtool() {
    PATH+=:$tools
    ! command -v promtool >/dev/null || return 0
    apt-cache show prometheus &>/dev/null || _apt_get update || true
    (cd "$work" && { apt-get download promtool || apt-get download prometheus; }) &>"$work/apt.log" ||
        fail "promtool cannot be downloaded: $(cat "$work/apt.log")"
    dpkg-deb --extract "$work"/*.deb "$work/unpacked"
    install -D "$work/unpacked/usr/bin/promtool" "$tools/promtool"
}

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 60))
    until "${@:2}"; do
        if ((SECONDS > deadline)) || ! kill -0 "$run" 2>/dev/null; then
            cat "$work/run.log" >&2
            fail "the example did not $1"
        fi
        sleep 0.2
    done
}

find_address() {
    address=$(grep --only-matching --max-count=1 'http://127.0.0.1:[0-9]*' "$work/run.log")
}

# ask PATH [OPTION...]
ask() {
    curl --silent --fail --noproxy '*' --max-time 10 "${@:2}" "$address$1"
}

has_settled() {
    ask /metrics >"$work/metrics" &&
        grep --quiet '^penstock_events_read_total 4$' "$work/metrics" &&
        grep --quiet '^penstock_lag_offsets{.*} 0$' "$work/metrics"
}

scrape_example() {
    mkdir "$work/badges"
    cp -- "$root"/config/examples/badges/{job.toml,*.jsonl} "$work/badges"
    sqlite3 "$work/badges/badges.db" <"$root/config/examples/badges/schema.sql"
    : >"$work/run.log"
    "$penstock" run "$work/badges/job.toml" --http 127.0.0.1:0 &>>"$work/run.log" &
    run=$!
    await "serve" find_address
    await "get ready" ask /readyz --output /dev/null
    # A throttle has a series only while it is set.
    ask /api/throttle --output /dev/null --data '{"messages_per_second": 1000}' \
        --oauth2-bearer "$(cat "$work/badges/var/badges/console-token")" || fail "the throttle was refused"
    await "apply its events" has_settled
}

# Prints the dashboard's queries as rules, with values for Grafana's variables.
dashboard_as_rules() {
    jq '[(.. | .expr? // empty),
         (.templating.list[] | select(.type == "query") | .query
          | capture("^label_values\\((?<series>.*), \\w+\\)$").series // error("unknown query: \(.)"))]
        | map(gsub("\\$__rate_interval"; "1m") | gsub("\\$(job|node)\\b"; "any"))
        | {groups: [{name: "dashboard",
                     rules: to_entries | map({record: "query_\(.key)", expr: .value})}]}' \
        "$monitoring/dashboard.json"
}

# metrics_in FILE...
metrics_in() {
    grep --no-filename --only-matching --word-regexp 'penstock_[a-z0-9_]*' "$@" | sort --unique
}

check_names() {
    local wrong
    grep --invert-match '^#' "$work/metrics" >"$work/series"
    wrong=$(comm -23 <(metrics_in "$monitoring"/{alerts.yml,dashboard.json}) <(metrics_in "$work/series"))
    [[ -z $wrong ]] || fail "these are named in monitoring/, and not served: $wrong"
    grep '^# TYPE' "$work/metrics" >"$work/families"
    wrong=$(comm -3 <(metrics_in "$work/families") <(metrics_in "$root/docs/monitoring.md"))
    [[ -z $wrong ]] || fail "docs/monitoring.md and /metrics differ in: $wrong"
}

install_packages curl jq sqlite3
(($# > 0)) || "$scripts/build.sh"
work=$(mktemp --directory)
readonly work
trap clean_up EXIT
find_promtool

promtool check rules --lint-fatal "$monitoring/alerts.yml"
promtool test rules "$monitoring/alerts_test.yml"
dashboard_as_rules >"$work/dashboard-queries.json"
promtool check rules "$work/dashboard-queries.json"
scrape_example
promtool check metrics <"$work/metrics"
check_names
echo "$(wc --lines <"$work/families") metrics are served, and the rules and the dashboard name no other."
