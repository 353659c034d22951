#!/usr/bin/env bash
# Make the two texts of docs/performance.md in .peers/texts, from Debian's packages.
# doc-rfc is in the non-free section; without that section only the smaller text is made.
set -euo pipefail
folder=$(cd "$(dirname "$0")/.." && pwd)/.peers/texts
mkdir -p "$folder"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# make_text NAME PATTERN PACKAGE...
make_text() {
  local name=$1 pattern=$2
  shift 2
  [ -s "$folder/$name" ] && return
  mkdir "$work/$name"
  (cd "$work/$name" && apt-get download -qq "$@" && for deb in *.deb; do dpkg -x "$deb" .; done)
  find "$work/$name" -type f -regex "$pattern" -print0 | LC_ALL=C sort -z | xargs -0 zcat -f >"$work/text"
  mv "$work/text" "$folder/$name"
}

make_text dictionaries.txt '.*\.\(dict\.dz\|rst\.gz\)' dict-gcide dict-wn linux-doc-6.1
mapfile -t rfc < <(apt-cache search --names-only '^doc-rfc' | cut -d' ' -f1)
if [ ${#rfc[@]} -gt 0 ]; then
  make_text rfc.txt '.*/rfc[0-9]*\.txt\(\.gz\)?' "${rfc[@]}"
fi
