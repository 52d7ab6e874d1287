#!/bin/sh
# Trains each model under each seed, with its time, and prints the test scores.
# Usage: models.sh BEAMLOOM DIR [SEEDS [MODELS]], on a dataset from "beamloom generate vision-v2x --out DIR".
set -eu
beamloom=$1
data=$2

for model in ${4:-position saba vbala vbala-corrected boxvote}; do
	for seed in ${3:-1 2 3}; do
		name=$model-seed$seed
		[ "$seed" = 1 ] && name=$model
		/usr/bin/time -f "train $name: %e s, %U + %S s of CPU, %M KB" \
			"$beamloom" train "$data" --model "$model" --name "$name" --set "seed=$seed" >/dev/null
	done
done
"$beamloom" evaluate "$data" --top 1,5
