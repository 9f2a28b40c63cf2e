#!/usr/bin/env bash
# Runs the bundle once on each node, and compares the results on one page. Submit it from a folder that all nodes
# share. The first node that gives a result is the reference.
#
#   sbatch slurm.sh photofinish-bundle.tar.xz 'node1,node[5-7]' [ARGUMENT OF run...]
#
# NODE_OPTIONS holds sbatch's options for each node's job. The deadline ends the wait for a node that is down.
#SBATCH --job-name=photofinish
set -euo pipefail
if (($# < 2)); then
  echo "Usage: sbatch slurm.sh BUNDLE NODES [ARGUMENT...]" >&2
  exit 2
fi
read -ra options <<<"${NODE_OPTIONS---gpus=1 --exclusive --time=20 --deadline=now+2hours}"
nodes=$(scontrol show hostnames "$2" | awk '!seen[$0]++')
folder=photofinish-${SLURM_JOB_ID:-$$}
mkdir "$folder"
tar --extract --file "$1" --directory "$folder"
shift 2

# submit OPTION... <<<SCRIPT: prints the job's number.
submit() { { echo '#!/usr/bin/env bash' && cat; } | sbatch --parsable --job-name=photofinish "$@" | cut -d';' -f1; }

# Each node has a job of its own, so that one which fails costs only its own result.
jobs=""
for node in $nodes; do
  command=$(printf '%q ' "$folder/photofinish/bin/photofinish" run "$@" --json "$folder/$node.json")
  if job=$(submit --nodelist="$node" --output="$folder/$node.log" "${options[@]}" <<<"$command"); then
    jobs+=":$job"
  else
    echo "Slurm refused the job for $node." >&2
  fi
done
[[ $jobs ]]

submit --dependency="afterany$jobs" --output="$folder/compare.log" >/dev/null <<EOF
cd $folder || exit
results=()
for node in ${nodes//$'\n'/ }; do
  if photofinish/bin/photofinish report "\$node.json" >/dev/null; then results+=("\$node.json"); fi
done
if ((\${#results[@]} > 1)); then command=compare; else command=report; fi
photofinish/bin/photofinish \$command "\${results[@]}" --html compare.html
EOF
echo "When the jobs have ended, open $PWD/$folder/compare.html"
