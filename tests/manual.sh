#!/bin/sh
# Runs the README's and the manual's examples in one language, a page at a time:
#   tests/manual.sh r Rscript
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
language=$1
shift

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for page in "$root/README.md" "$root"/docs/*.md; do
    sed -n "/^\`\`\`$language\$/,/^\`\`\`\$/p" "$page" | sed '/^```/d' > example
    if [ -s example ]; then
        echo "$language examples of ${page#"$root"/}"
        "$@" example > /dev/null
    fi
done
