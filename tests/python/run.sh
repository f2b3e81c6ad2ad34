#!/usr/bin/env bash
# run.sh PROGRAM: tests the Python package, then installs its wheel elsewhere and runs Llama 3 and the notebook.
# The wheel carries PROGRAM, so nothing is compiled.
set -euo pipefail
program=$(realpath "${1:?Usage: tests/python/run.sh PROGRAM}")
cd "$(dirname "$0")/../.."
source tools/packages.sh
need python3-venv python3-pip python3-hatchling python3-pytest python3-pandas python3-yaml python3-nbclient \
  python3-ipykernel
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Another python3 may come first on the PATH, and would not see Debian's packages.
python=/usr/bin/python3

echo "== Python: the package"
mkdir "$work/path"
ln -s "$program" "$work/path/trainsim"
PATH=$work/path:$PATH "$python" -m pytest --quiet --basetemp "$work/tests"

echo "== Python: the wheel"
cd "$work"
"$python" -m venv --system-site-packages --without-pip venv
PATH=$work/venv/bin:$PATH
offline=(--quiet --no-index --no-build-isolation --no-cache-dir)
TRAINSIM_PREBUILT=$program python -m pip wheel "${offline[@]}" "$root"
python -m pip install "${offline[@]}" --ignore-installed trainsim-*.whl
[[ $(venv/bin/trainsim --version) == "$("$program" --version)" ]]
# The wheel's program takes no library from this system, and has the licence of each that it carries.
package=$(echo venv/lib/python3*/site-packages/trainsim)
LD_DEBUG=libs "$package/bin/trainsim" --version 2>&1 | grep 'calling init' >loaded
grep -q "$package/lib/libsimgrid" loaded
if sed -n "\\|$package/lib/|,\$p" loaded | grep -v "$package/lib/"; then exit 1; fi
grep -q LGPL "$package"/licences/libsimgrid[0-9]*.txt
# Debian's own kernel would start Debian's Python, without the wheel.
export IPYTHONDIR=$work/ipython JUPYTER_DATA_DIR=$work/jupyter PYDEVD_DISABLE_FILE_VALIDATION=1
python -m ipykernel install --user >/dev/null
python "$root/tests/python/installed.py" llama3-405b "$root/docs/guides/what-if.ipynb"
