#!/bin/sh
# Checks the package as CRAN would, then installs and runs it from its tarball and from a git URL.
# The Rust builds share CARGO_TARGET_DIR, which by default is the repository's own.
set -eu

package=$(cd "$(dirname "$0")/.." && pwd)
repository=$(cd "$package/../.." && pwd)
# R builds in folders of its own, where a relative path would mean something else.
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$repository/target}")
export CARGO_TARGET_DIR

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# An empty local repository stands in for CRAN, and the checks that need a network are off.
mkdir -p cran/src/contrib from-tarball from-git
: > cran/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$work/cran'))" > profile.R
export R_PROFILE_USER="$work/profile.R"
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false

run_lscv() {
    R_LIBS="$work/$1" Rscript -e '
      h <- kernfold::kde(faithful$eruptions, "lscv")$bw
      cat("LSCV bandwidth", h, "from", find.package("kernfold"), "\n")
      stopifnot(abs(h / 0.102627 - 1) < 1e-3)
    '
}

R CMD build "$package"

# The check installs the tarball into this library, which saves installing it a second time.
if ! _R_CHECK_TESTS_NLINES_=0 R CMD check --as-cran --no-manual --library=from-tarball \
    kernfold_*.tar.gz || grep -q '^Status:.*WARNING' kernfold.Rcheck/00check.log; then
    cat kernfold.Rcheck/00install.out
    exit 1
fi
grep -h '^\[ FAIL' kernfold.Rcheck/tests/testthat.Rout | tail -n 1
run_lscv from-tarball
R_LIBS="$work/from-tarball" "$repository/tests/manual.sh" r Rscript
R_LIBS="$work/from-tarball" Rscript from-tarball/kernfold/examples/cluster.R

# A snapshot of the working tree, so that both routes test the same sources.
git init --quiet --bare snapshot.git
snapshot() { git -C "$repository" --git-dir="$work/snapshot.git" --work-tree=. "$@"; }
snapshot add --all
snapshot -c user.name=check -c user.email=check@kernfold.invalid commit --quiet -m Snapshot

Rscript -e '
  remotes::install_git(commandArgs(TRUE), subdir = "bindings/r", git = "external",
                       lib = "from-git", upgrade = "never", force = TRUE)
' "file://$work/snapshot.git"
run_lscv from-git
