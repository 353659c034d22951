#!/usr/bin/env bash
# Build KenLM's programs into .peers/bin, and with --module its Python module into .peers/python
# and two decoders that use it into .peers/clients.
# They serve tests and benchmarks only. On Debian or Ubuntu, root also gets IRSTLM and build tools.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
peers=$root/.peers
python=python3
[ -x "$root/.venv/bin/python" ] && python=$root/.venv/bin/python

packages=(cmake g++ make irstlm zlib1g-dev libbz2-dev liblzma-dev
  libboost-program-options-dev libboost-system-dev libboost-thread-dev libboost-test-dev)
if command -v apt-get >/dev/null && ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  if [ "$(id -u)" = 0 ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
  else
    echo "If the build fails: sudo apt-get install ${packages[*]}" >&2
  fi
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if [ ! -x "$peers/bin/query" ]; then
  echo "Building KenLM, which takes about two minutes" >&2
  "$python" -m pip download -q --no-deps --no-binary kenlm -d "$work" kenlm==0.3.0
  tar -xf "$work"/kenlm-0.3.0.tar.gz -C "$work"
  {
    cmake -S "$work/kenlm-0.3.0" -B "$work/build" -DCMAKE_BUILD_TYPE=Release &&
      cmake --build "$work/build" -j "$(getconf _NPROCESSORS_ONLN)" --target lmplz build_binary query
  } >"$work/log" 2>&1 || { tail -40 "$work/log" >&2; exit 1; }
  mkdir -p "$peers/bin"
  cp "$work"/build/bin/{lmplz,build_binary,query} "$peers/bin"
fi
if [ "${1:-}" = --module ] && [ ! -d "$peers/python" ]; then
  "$python" -m pip install -q --no-deps --target "$peers/python" kenlm==0.3.0
fi
if [ "${1:-}" = --module ] && [ ! -d "$peers/clients" ]; then
  # pyctcdecode asks for NumPy 1, and runs on 2.
  "$python" -m pip install -q --no-deps --target "$peers/clients" \
    pyctcdecode==0.5.0 pygtrie==2.6.2 flashlight-text==0.0.7
fi
