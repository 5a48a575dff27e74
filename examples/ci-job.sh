#!/bin/sh
# A CI job that deploys only with an approval, and only once however often it is retried.
# Usage: RUN_ID=42 sh ci-job.sh <version>
set -eu
request="$PROCEED_URL/v1/requests/deploy-$RUN_ID"
# The header comes on stdin, since every user of a machine can read a command line.
api() { echo "Authorization: Bearer $PROCEED_TOKEN" | curl --silent --show-error --fail --header @- "$@"; }

question=$(jq -n --arg version "$1" '{action: "Deploy \($version) to production", command: @sh "./deploy \($version)"}')
resolution=pending
while [ "$resolution" = pending ]; do
  resolution=$(api --retry 10 --retry-connrefused -X PUT "$request?wait=50" --data "$question" | jq -r .resolution)
done
echo "$resolution"
api -X POST "$request/claim" --output /dev/null # fails unless it is approved and unclaimed
./deploy "$1"
