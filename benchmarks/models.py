"""Trains models under several seeds, and prints their times and test scores as Markdown tables.

    python benchmarks/models.py BEAMLOOM DIR position vbalu boxvote:epochs=2,boxes=all [--seeds 3] [-- EVALUATE FLAGS]

Each fit has one core, so that a seed gives the same bytes, and as many run at once as there are cores. A model that is
stored already takes no time. A cell has the mean over the seeds, their range, and the first seed's 95% interval.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from timings import run_once

Entry = dict[str, Any]


def name_of(spec: str, seed: int) -> str:
    return re.sub(r"[^a-z0-9-]+", "-", spec) + (f"-seed{seed}" if seed > 1 else "")


def train(beamloom: str, data: str, spec: str, seed: int) -> None:
    model, _, options = spec.partition(":")
    sets = [f"--set={option}" for option in [*options.split(","), f"seed={seed}" * (seed > 1)] if option]
    cost = run_once(["env", "GOMAXPROCS=1", beamloom, "train", data, "--model", model, "--name", name_of(spec, seed), *sets])
    print(f"{name_of(spec, seed)}: {cost.cpu_s:.0f} s of CPU, {cost.peak_mb:.0f} MB", file=sys.stderr)


def cell(entries: list[Entry], names: list[str], measure: str, **where: Any) -> str:
    found = [e for name in names for e in entries if e["model"] == name and all(e.get(k) == v for k, v in where.items())]
    if not found:
        return ""
    values = [e[measure] for e in found]
    spread = f" ({min(values):.3f} to {max(values):.3f})" if len(values) > 1 else ""
    interval = found[0][measure + "_interval"]
    return f"{statistics.mean(values):.3f}{spread}" + (" [{:.2f}, {:.2f}]".format(*interval) if interval else "")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    if rows := [row for row in rows if any(row[1:])]:
        print("", *("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]), sep="\n")


def print_scores(result: Entry, groups: dict[str, list[str]]) -> None:
    groups |= {"keep-last-beam": ["keep-last-beam"], "true-bct": ["true-bct"]}
    columns = [(subset, top) for subset in ("los", "nlos") for top in (1, 5)]
    for error_m in [None, *sorted({e["position_error_m"] for e in result.get("position_error", [])})]:
        entries = result["position_error" if error_m else "scores"]
        print_table(
            [f"{error_m} m of error" if error_m else "Model", *(f"{subset.upper()} top-{top}" for subset, top in columns)],
            [
                [spec, *(cell(entries, names, "atrr", subset=s, top=top, position_error_m=error_m) for s, top in columns)]
                for spec, names in groups.items()
            ],
        )
    holds = result.get("bct", [])
    shares = sorted({e["alignment_share"] for e in holds})
    best_fixed = [
        max((e for e in holds if e["model"] == "fixed-bct" and e["alignment_share"] == share), key=lambda e: e["atrr"])
        for share in shares
    ]
    holds = [e for e in holds if e["model"] != "fixed-bct"] + best_fixed
    print_table(
        ["Hold for", "BCT accuracy", *(f"ATRR, aligning takes 1/{1 / share:.0f}" for share in shares)],
        [
            [spec, cell(result.get("bct_accuracy", []), names, "accuracy")]
            + [cell(holds, names, "atrr", alignment_share=share) for share in shares]
            for spec, names in ({"the best fixed interval": ["fixed-bct"]} | groups).items()
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("beamloom")
    parser.add_argument("data")
    parser.add_argument("specs", nargs="+", metavar="MODEL[:KEY=VALUE,...]")
    parser.add_argument("--seeds", type=int, default=3)
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    given = parser.parse_args(sys.argv[1:own])
    seeds = range(1, given.seeds + 1)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for fit in [pool.submit(train, given.beamloom, given.data, spec, seed) for seed in seeds for spec in given.specs]:
            fit.result()
    groups = {spec: [name_of(spec, seed) for seed in seeds] for spec in given.specs}
    models = ",".join(name for names in groups.values() for name in names)
    command = [given.beamloom, "evaluate", given.data, "--json", "--model", models, *sys.argv[own + 1 :]]
    print_scores(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout), groups)


if __name__ == "__main__":
    main()
