# shellcheck shell=bash
# The checkers of the console's JavaScript, from npm: Debian's are too old for it. Source this file.

readonly web_packages=(typescript@5.9.3 eslint@9.39.1 @eslint/js@9.39.1 prettier@3.6.2)
readonly web_tools=${XDG_CACHE_HOME:-$HOME/.cache}/penstock/web-tools

install_web_tools() {
    [[ $(cat "$web_tools/versions" 2>/dev/null) != "${web_packages[*]}" ]] || return 0
    command -v npm >/dev/null || install_packages nodejs npm
    mkdir -p "$web_tools"
    npm install --prefix "$web_tools" --silent --no-audit --no-fund --ignore-scripts "${web_packages[@]}"
    echo "${web_packages[*]}" >"$web_tools/versions"
}

# web_tool NAME ARGUMENT...
web_tool() {
    NODE_PATH=$web_tools/node_modules "$web_tools/node_modules/.bin/$1" "${@:2}"
}
