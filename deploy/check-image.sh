#!/bin/sh
# Builds the Dockerfile with buildah, which needs no Docker engine, and gets a fix from the image.
#
#     deploy/check-image.sh [BASE_IMAGE]
#
# With no registry at hand, make a base image from Debian's packages first, as root:
#
#     debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm root
#     base=$(buildah from scratch) && buildah add "$base" root / && buildah commit "$base" base
set -eu
cd "$(dirname "$0")/.."
port=${PORT:-18000}

buildah bud --format docker ${1:+--pull-never --build-arg "BASE=$1"} --tag radiofix .
container=$(buildah from --pull-never localhost/radiofix)
trap 'buildah rm "$container" >/dev/null' EXIT
buildah inspect --type image localhost/radiofix | python3 -c '
import json, shlex, sys
print(shlex.join(json.load(sys.stdin)["Docker"]["config"]["Healthcheck"]["Test"][1:]))
' | buildah run --env "RADIOFIX_PORT=$port" "$container" -- sh -euc '
    read -r health_check
    test "$(id -u)" != 0
    test ! -e /opt/radiofix/lib/python3*/site-packages/tensorflow
    megabytes=$(du -s --si -BMB /opt/radiofix | cut -dM -f1)
    echo "The environment takes $megabytes MB."
    test "$megabytes" -lt 350
    timeout 20 radiofix serve 2>&1 | grep RADIOFIX_API_KEY

    RADIOFIX_HOST=127.0.0.1 radiofix serve &
    trap "kill $!; wait $!" EXIT
    for attempt in $(seq 30); do eval "$health_check" 2>/dev/null && break || sleep 1; done
    eval "$health_check"
    python -c "
import importlib.resources, json, urllib.request
example = importlib.resources.files(\"radiofix_models\") / \"examples/outdoor.json\"
reply = urllib.request.urlopen(\"http://127.0.0.1:$RADIOFIX_PORT/localise\", example.read_bytes())
fix = json.load(reply)[\"fixes\"][0]
print(fix)
assert fix[\"position_m\"]
"
'
