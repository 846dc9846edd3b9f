#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Usage: fuzz.sh [SECONDS] [FORMAT...]
# Fuzzes each decoder, and as `replay` the log parser and the tokenizer, under ASan and UBSan, in
# build-fuzz/. By default it takes all, for 600 seconds each.
# It stops at the first finding, whose input it leaves there. Each run continues from the last.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}
readonly llvm=22 build=$root/build-fuzz seeds=$root/tests/fuzz/seeds
readonly samples=${PENSTOCK_SAMPLES:-$root/../shared/samples}

source "$scripts/lib/packages.sh"

prepare_build() {
    install_packages "clang-$llvm" "libclang-rt-$llvm-dev" "llvm-$llvm"
    "$scripts/build.sh" build.ninja
    if [[ ! -f $build/build.ninja ]]; then
        cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING \
            -DCMAKE_CXX_COMPILER="clang++-$llvm" -DPENSTOCK_FUZZ=ON -DBUILD_TESTING=OFF >&2
    fi
}

# seed_corpus FORMAT FOLDER
# Gives each message a file.
seed_corpus() {
    local format=$1 corpus=$2 line count=0
    mkdir -p "$corpus"
    if [[ $format == replay ]]; then
        cp -- "${seeds%/*}"/replay_seeds/*/* "$corpus"
        return
    fi
    while IFS= read -r line; do
        if [[ $format == dts ]]; then
            base64 --decode <<<"$line"
        else
            printf '%s' "$line"
        fi >"$corpus/seed-$((++count))"
    done < <(
        cat "$seeds/$format.txt"
        [[ $format == dts ]] || grep --no-filename --no-messages '^{"' "$samples/$format"*/* || true
    )
}

# fuzz FORMAT SECONDS
fuzz() {
    local format=$1 log=$build/$1.log fuzzer=decoder_fuzzer
    [[ $format != replay ]] || fuzzer=replay_fuzzer
    cmake --build "$build" --parallel "$(nproc)" --target "$fuzzer" >&2
    seed_corpus "$format" "$build/corpus/$format"
    if ! "$build/$fuzzer" --format="$format" -max_total_time="$2" -max_len=4096 -timeout=10 \
        -malloc_limit_mb=64 -artifact_prefix="$build/$format-" "$build/corpus/$format" 2>"$log"; then
        tail --lines=60 "$log" >&2
        return 1
    fi
    echo "$format: no finding; $(grep DONE "$log")"
}

seconds=600
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    seconds=$1
    shift
fi
formats=("$@")
if (($# == 0)); then
    mapfile -t formats < <(basename --suffix=.txt "$seeds"/*.txt replay)
fi
for format in "${formats[@]}"; do
    if [[ ! -f $seeds/$format.txt && $format != replay ]]; then
        echo "There is no format named $format. Usage: ${0##*/} [SECONDS] [FORMAT...]" >&2
        exit 2
    fi
done

prepare_build
for format in "${formats[@]}"; do
    fuzz "$format" "$seconds"
done
