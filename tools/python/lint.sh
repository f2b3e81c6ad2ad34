#!/usr/bin/env bash
# Checks all Python and the notebook with ruff, and the package's types with mypy.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh
need git mypy

# Debian has no ruff.
PATH=$PWD/.cache/ruff-0.16/bin:$PATH
if ! command -v ruff >/dev/null; then
  command -v micromamba >/dev/null || { echo "Put ruff or micromamba on the PATH." >&2 && exit 1; }
  micromamba create --quiet --yes --prefix "$PWD/.cache/ruff-0.16" --override-channels --channel conda-forge ruff=0.16
fi

git ls-files -z '*.py' '*.ipynb' | xargs -0 ruff check --quiet
git ls-files -z '*.py' '*.ipynb' | xargs -0 ruff format --quiet --diff
mypy --strict --no-error-summary tools/python/trainsim
