#!/bin/sh
# Installs whichever tools are missing for the named parts of the tests: c, install, mpi, r, julia,
# python.
set -eu

missing=

# program COMMAND DEBIAN_PACKAGE
program() {
    command -v "$1" >/dev/null || missing="$missing $2"
}

# Where there is no dpkg, R's own check names what it lacks.
r_packages() {
    command -v dpkg-query >/dev/null || return 0
    while read -r package; do
        dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q ' installed' ||
            missing="$missing $package"
    done <bindings/r/tools/debian-packages.txt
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
    r) program R r-base-dev; r_packages ;;
    julia) program git git; provide_julia ;;
    python) python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv" ;;
    *) echo "unknown part: $part" >&2; exit 2 ;;
    esac
done

if [ -n "$missing" ]; then
    require apt-get "The tests need what Debian calls:$missing"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

case " $* " in *" python "*) provide_python_packages ;; esac
