#!/bin/sh
# Runs a command with no network but loopback.
set -eu
[ "$(id -u)" = 0 ] && flags=--net || flags='--net --map-root-user'
exec unshare $flags sh -c 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"' sh "$@"
