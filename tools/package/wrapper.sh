#!/bin/sh
# Starts trainsim with the libraries that it carries, and with their loader, so that the system's do not matter.
TRAINSIM_WRAPPER=$(readlink -f "$0")
export TRAINSIM_WRAPPER
carried=${TRAINSIM_WRAPPER%/bin/*}/lib
exec "$carried/loader" --inhibit-cache --library-path "$carried" "$carried/trainsim" "$@"
