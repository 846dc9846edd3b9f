# shellcheck shell=bash
# A private authority, a certificate from it for "localhost" alone, and an authority that signed
# nothing. They are for the servers on loopback, and nothing else should trust them.

readonly certificates=${state:?}/certificates

_new_certificate() {
    openssl req -x509 -newkey rsa:2048 -noenc -days 3650 -subj "/CN=$1" \
        -keyout "$1.key" -out "$1.pem" "${@:2}"
}

make_certificates() (
    [[ ! -e $certificates/keystore.pem ]] || return 0
    install_packages openssl
    mkdir -p "$certificates"
    cd "$certificates" || exit
    {
        _new_certificate authority &&
            _new_certificate stranger &&
            _new_certificate localhost -CA authority.pem -CAkey authority.key \
                -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE &&
            cat localhost.key localhost.pem >keystore.pem
    } 2>log
)
