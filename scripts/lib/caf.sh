# shellcheck shell=bash
# Builds Debian's CAF from its source, for TSan. Source this file.

# Fetches through apt, with lists of its own, so that the machine's stay as they are.
_fetch_caf_source() {
    local version mirror suite
    version=$(dpkg-query --show --showformat='${source:Version}' libcaf-dev)
    read -r mirror suite _ < <(apt-cache madison libcaf-dev | cut -d'|' -f3)
    mkdir -p lists/partial
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror ${suite/\// }" \
        >sources.list
    local apt=(
        apt-get --quiet=2 -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)"
    )
    "${apt[@]}" update
    "${apt[@]}" source --tar-only "actor-framework=$version" &&
        tar --extract --file actor-framework_*.orig.tar.*
}

# Prints the library's path. TSan cannot see the mailboxes of an ordinary build, and would take
# every message for a race.
instrumented_caf() (
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/penstock/caf-tsan
    if [[ ! -e $folder/complete ]]; then
        rm -rf -- "$folder"
        mkdir -p "$folder"
        cd "$folder" || exit
        _fetch_caf_source &&
            cmake -S actor-framework-*/ -B build -G Ninja -Wno-dev -DCMAKE_BUILD_TYPE=None \
                -DCAF_NO_{AUTO_LIBCPP,EXAMPLES,IO,OPENCL,OPENSSL,PYTHON,TOOLS,UNIT_TESTS}=ON \
                -DCMAKE_CXX_FLAGS="-fsanitize=thread -O1 -g1 -w" &&
            cmake --build build --parallel "$(nproc)" &&
            touch complete || exit
    fi >&2
    find "$folder/build" -name libcaf_core.so
)
