# shellcheck shell=bash
# Gives a script the servers that it needs. Source this file.

# borrow_servers NAME...
# Starts them and exports their addresses. Those that were not running are stopped at exit.
borrow_servers() {
    local name running
    running=$("${scripts:?}/services.sh" env)
    _borrowed=()
    for name in "$@"; do
        [[ $running == *"PENSTOCK_TEST_${name^^}="* ]] || _borrowed+=("$name")
    done
    trap return_servers EXIT

    "$scripts/services.sh" up "$@"
    # Inherited values could name servers that are not for tests to write to.
    unset "${!PENSTOCK_TEST_@}"
    eval "$("$scripts/services.sh" env)"
}

# A script that sets an EXIT trap of its own calls this from there.
return_servers() {
    ((${#_borrowed[@]} == 0)) || "$scripts/services.sh" down "${_borrowed[@]}"
}
