#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Installs Penstock as a user would, and has it run the example outside the checkout.
#   try-install.sh deb [FILE]      in a bare debootstrap root; needs root. Default: package.sh's
#   try-install.sh clone [FOLDER]  from a clone of what is committed. It is kept only in a FOLDER
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}

source "$scripts/lib/packages.sh"

fail() {
    echo "try-install.sh: $*" >&2
    exit 1
}

# quietly COMMAND...
quietly() {
    "$@" >"$work/log" 2>&1 </dev/null || {
        tail --lines=40 "$work/log" >&2
        fail "this failed: $*"
    }
}

# expect_files PREFIX PATH...
expect_files() {
    local path
    for path in bin/penstock lib/systemd/system/penstock@.service lib/{sysusers,tmpfiles}.d/penstock.conf \
        share/bash-completion/completions/penstock share/fish/vendor_completions.d/penstock.fish \
        share/doc/penstock/{README.md,docs/guarantee.md} \
        share/penstock/monitoring/{alerts.yml,dashboard.json} "${@:2}"; do
        [[ -s $1/$path ]] || fail "$path is not installed"
    done
}

# copy_example PREFIX FOLDER
copy_example() {
    cp --recursive -- "$1/share/penstock/examples/badges" "$2"
    sqlite3 "$2/badges.db" <"$2/schema.sql"
}

# expect_rows DATABASE
expect_rows() {
    local rows
    rows=$(sqlite3 "$1" "SELECT group_concat(id || code, ' ') FROM (SELECT * FROM badge ORDER BY id)")
    [[ $rows == "2a 3b" ]] || fail "the rows are '$rows', not '2a 3b'"
    echo "rows: $rows"
}

# The address from which this machine's apt gets its own release.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it.
    apt-get indextargets --format '$(REPO_URI)' "Codename: $1" 'Component: main' | sed --quiet 1p
}

# Mounts and processes end with the command, so that the root can be deleted.
apart() {
    unshare --mount --pid --fork --kill-child "$@"
}

in_root() {
    apart --mount-proc="$work/root/proc" chroot "$work/root" env --ignore-environment \
        PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
        ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} "$@"
}

make_bare_root() {
    local release mirror
    release=$(sed --quiet 's/^VERSION_CODENAME=//p' /etc/os-release)
    mirror=$(debian_mirror "$release")
    [[ -n $mirror ]] || fail "apt knows no mirror of $release; run apt-get update"
    echo "A bare root of $release"
    quietly apart --mount-proc debootstrap --variant=minbase "$release" "$work/root" "$mirror"
    cp /etc/hosts "$work/root/etc/hosts"
    apt-config dump Acquire::http Acquire::https >"$work/root/etc/apt/apt.conf.d/host"
}

# As the unit starts it: the job in /etc/penstock, and only /var/lib/penstock to write to.
try_as_service() {
    local bare=$work/root example=/usr/share/penstock/examples/badges command
    sed "s#\"\(p[0-9].jsonl\)\"#\"$example/\1\"#g" "$bare$example/job.toml" >"$bare/etc/penstock/badges.toml"
    printf '[targets.new]\nurl = "sqlite:/var/lib/penstock/badges.db"\n' >>"$bare/etc/penstock/badges.toml"
    sqlite3 "$bare/var/lib/penstock/badges.db" <"$bare$example/schema.sql"
    in_root chown penstock: /var/lib/penstock/badges.db
    read -ra command < <(sed --quiet 's/%i/badges/; s/^ExecStart=//p' "$bare/usr/lib/systemd/system/penstock@.service")
    in_root runuser --user penstock -- "${command[@]}" --until-end
    expect_rows "$bare/var/lib/penstock/badges.db"
    [[ -d $bare/var/lib/penstock/badges/run-0 ]] || fail "the job's state is not in /var/lib/penstock"
}

try_deb() {
    local package=${1:-} bare=$work/root
    ((EUID == 0)) || fail "debootstrap needs root"
    install_packages debootstrap
    [[ -n $package ]] || package=$("$scripts/package.sh")
    cp -- "$package" "$work/penstock.deb"
    make_bare_root
    mv "$work/penstock.deb" "$bare/tmp"
    quietly in_root apt-get update
    quietly in_root apt-get install --yes --no-install-recommends /tmp/penstock.deb
    expect_files "$bare/usr" share/man/man1/penstock.1.gz share/zsh/vendor-completions/_penstock
    in_root penstock --version

    echo "The example"
    copy_example "$bare/usr" "$bare/tmp/badges"
    in_root penstock run /tmp/badges/job.toml --until-end
    expect_rows "$bare/tmp/badges/badges.db"

    echo "The unit's command, as its user"
    try_as_service

    echo "Installed again, and purged"
    quietly in_root dpkg --install /tmp/penstock.deb
    quietly in_root dpkg --purge penstock
    [[ ! -e $bare/usr/bin/penstock ]] || fail "the program is still there"
    [[ -f $bare/etc/penstock/badges.toml && -d $bare/var/lib/penstock/badges ]] ||
        fail "the job file or its state is gone"
}

try_clone() {
    local clone=${1:-$work/clone} prefix=$work/prefix
    install_packages git
    git clone --quiet -- "file://$root" "$clone"
    echo "Building $(git -C "$clone" rev-parse --short HEAD)"
    quietly "$clone/scripts/build.sh"
    quietly cmake --install "$clone/build" --prefix "$prefix"
    rm -rf -- "$work/clone"
    expect_files "$prefix" share/man/man1/penstock.1 share/zsh/site-functions/_penstock
    "$prefix/bin/penstock" --version

    echo "The example"
    copy_example "$prefix" "$work/badges"
    env --chdir="$work/badges" "$prefix/bin/penstock" run job.toml --until-end
    expect_rows "$work/badges/badges.db"
}

if [[ ! ${1:-} =~ ^(deb|clone)$ ]] || (($# > 2)); then
    echo "Usage: try-install.sh deb [FILE] | clone [FOLDER]" >&2
    exit 2
fi
install_packages sqlite3
umask 022
# /tmp may be small, or allow no devices.
work=$(mktemp --directory --tmpdir=/var/tmp penstock-install.XXXXXX)
readonly work
trap 'rm -rf --one-file-system -- "$work"' EXIT
"try_$1" "${@:2}"
echo "The installation works."
