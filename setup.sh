#!/bin/sh
# Installs what is missing, builds sd8516, and plays a game or runs the tests.
set -eu
cd "$(dirname "$0")"

usage() {
    echo "Usage: ./setup.sh play [GAME] [OPTIONS]   build, then play a bundled game"
    echo "       ./setup.sh test                    build, then run all tests"
}

say() {
    echo "setup: $*" >&2
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian, so nothing is installed; docs/building.md lists what is needed"
        return
    fi
    for package; do
        shift
        status=$(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null || true)
        echo "$status" | grep -qx installed || set -- "$@" "$package"
    done
    if [ $# -gt 0 ]; then
        say "installing the missing Debian packages: $*"
        as_root apt-get update
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
    fi
}

# Debian's own Rust is too old. An existing default toolchain is left as it is.
install_rust() {
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    command -v cargo >/dev/null || PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
    found=$(cargo --version 2>/dev/null | cut -d' ' -f2)
    if [ -n "$found" ] && printf '%s\n' "$wanted" "$found" | sort -CV; then
        return
    fi
    PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
    if ! command -v rustup >/dev/null; then
        install_packages curl ca-certificates
        say "installing rustup in your home folder"
        installer=$(curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs)
        echo "$installer" | sh -s -- -y --no-modify-path --default-toolchain none
    fi
    if ! rustup run "$wanted" cargo --version >/dev/null 2>&1; then
        say "installing Rust $wanted"
        rustup toolchain install "$wanted"
    fi
    export RUSTUP_TOOLCHAIN="$wanted"
}

prepare() {
    install_packages gcc libc6-dev pkgconf libasound2-dev libudev-dev "$@"
    install_rust
}

case "${1:-}" in
play)
    shift
    prepare libx11-6 libxcursor1
    case "${1:--}" in -*) set -- duskwing "$@" ;; esac
    exec cargo run --locked --release -- run "$@"
    ;;
test)
    shift
    prepare make
    exec cargo test --locked --workspace "$@"
    ;;
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
