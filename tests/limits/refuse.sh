#!/bin/sh
# refuse.sh C_PROGRAM LANGUAGE...: under a 2 GB memory cap, input past each stated limit must be
# refused with its error. Prints the language, the limit and the seconds, which `make bench` reads.
set -eu

here=$(dirname "$0")
c_program=$1
shift

# The cap is on writable memory, since Julia reserves far more addresses than it uses.
capped() {
    OPENBLAS_NUM_THREADS=1 prlimit --data=2000000000 "$@"
}

for language; do
    case $language in
    c) capped "$c_program" ;;
    r) capped Rscript "$here/refuse.R" ;;
    julia) capped "$JULIA" --startup-file=no "$here/refuse.jl" ;;
    *) echo "unknown language: $language" >&2; exit 2 ;;
    esac
done
