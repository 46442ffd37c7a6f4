#!/bin/sh
# Installs whichever tools are missing for the named parts of the tests: c, install, mpi, r, julia,
# python, peers, cross.
set -eu

missing=

# program COMMAND DEBIAN_PACKAGE
program() {
    command -v "$1" >/dev/null || missing="$missing $2"
}

# Debian's names for what the R package suggests. The first few come with R.
suggested_by_r() {
    sed -n '/^Suggests:/,/^[A-Z]/{ /^Suggests:/s/^Suggests:/ /; /^ /p; }' bindings/r/DESCRIPTION |
        sed 's/([^)]*)//g' | tr 'A-Z, ' 'a-z\n\n' |
        grep -Evx '|grid|methods|parallel|splines|stats4|tools|utils' | sed 's/^/r-cran-/'
}

# r_packages DEBIAN_PACKAGE... Where there is no dpkg, R itself names what it lacks.
r_packages() {
    command -v dpkg-query >/dev/null || return 0
    for package; do
        dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q ' installed' ||
            missing="$missing $package"
    done
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# require COMMAND ADVICE
require() {
    command -v "$1" >/dev/null || { echo "$2" >&2; exit 1; }
}

provide_julia() {
    command -v "$JULIA" >/dev/null && return
    require micromamba "The tests need julia on the PATH, or micromamba to install it."
    micromamba create --yes --quiet --prefix "$JULIA_PREFIX" --channel conda-forge julia=1.12
}

# The oldest Rust that the crate allows, with its standard library for other systems. conda-forge
# has none for MinGW, which is built from the source.
provide_oldest_rust() {
    [ -x "$OLDEST_RUST/bin/actionlint" ] && return
    require micromamba "The tests for other systems need micromamba, to install Rust $RUST_VERSION."
    micromamba create --yes --quiet --prefix "$OLDEST_RUST" --channel conda-forge actionlint \
        $(printf "%s=$RUST_VERSION " rust rust-src rust-std-aarch64-unknown-linux-gnu \
            rust-std-x86_64-apple-darwin rust-std-x86_64-pc-windows-msvc)
}

cross_tools() {
    program aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
    program qemu-aarch64 qemu-user
    program x86_64-w64-mingw32-g++-posix g++-mingw-w64-x86-64-posix
    program wine "wine wine64"
}

# The copy of the requirements marks a finished installation.
provide_python_packages() {
    cmp -s tests/bench/requirements.txt "$VENV/requirements.txt" && return
    python3 -m venv "$VENV"
    "$VENV/bin/python" -m pip install --quiet --requirement tests/bench/requirements.txt
    cp tests/bench/requirements.txt "$VENV"
}

for part; do
    case $part in
    c) program c++ g++; program valgrind valgrind ;;
    install) program c++ g++; program cmake cmake; program pkg-config pkg-config; program git git ;;
    mpi) program mpicc libmpich-dev; program mpirun mpich ;;
    r) program R r-base-dev; r_packages $(cat bindings/r/tools/debian-packages.txt; suggested_by_r) ;;
    peers) r_packages r-cran-logspline ;;
    julia) program git git; provide_julia ;;
    python) python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv" ;;
    cross) cross_tools; provide_oldest_rust ;;
    *) echo "unknown part: $part" >&2; exit 2 ;;
    esac
done

if [ -n "$missing" ]; then
    require apt-get "The tests need what Debian calls:$missing"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

case " $* " in *" python "*) provide_python_packages ;; esac
