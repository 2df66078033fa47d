#!/usr/bin/env bash
# What scripts/slurm submits: measure BENCH OUT [ARGUMENT...] on a node, and report BENCH OUT after them all.
set -uo pipefail
shopt -s nullglob
task=$1 bench=$2 out=$3
shift 3

if [[ $task == measure ]]; then
  # Nodes can share a host name.
  "$bench" "$@" --out="$out/$SLURMD_NODENAME.json"
  status=$?
  echo "$status" >"$out/$SLURMD_NODENAME.status"
  exit "$status"
fi

status=0
while read -r node job; do
  if [[ -f $out/$node.refusal ]]; then
    trouble="was refused by sbatch: $(<"$out/$node.refusal")"
  elif [[ ! -f $out/$node.log ]]; then
    trouble="never started (job $job)"
  elif [[ ! -f $out/$node.status ]]; then
    trouble="was stopped before its end; see $node.log"
  elif [[ $(<"$out/$node.status") != 0 ]]; then
    trouble="failed with exit code $(<"$out/$node.status"); see $node.log"
  else
    continue
  fi
  echo "Node $node $trouble"
  status=3
done <"$out/jobs.txt"

results=("$out"/*.json)
if ((${#results[@]} == 0)); then
  echo "No node left a result."
  exit 3
fi
"$bench" report --fleet "${results[@]}" --html="$out/report.html" || exit
exit "$status"
