"""Times an epoch of each default-size network in Beamloom and in PyTorch, on the same cores and the same rows.

    python benchmarks/training.py BEAMLOOM DIR [MODEL ...]

It needs PyTorch and pyarrow. DIR is from `beamloom generate vision-v2x --episodes 60 --out DIR`, and is only read.

An epoch is a shuffled pass over the training split and a pass over the validation split. Beamloom's time is that of
the whole `train` command over its epochs, once the features are cached: it includes starting, compiling, reading the
cache and storing the model. PyTorch gets those features in memory, laid out as it likes them, through a DataLoader.
It runs with its defaults, after an epoch of warming up. Each side takes turns and gives its best time.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
import torch_networks as networks
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

TURNS = 2


def picture(rows: Tensor, height: int, width: int) -> Tensor:
    return rows.unflatten(-1, (height, width, -1)).movedim(-1, -3).contiguous()


def sif(rows: Tensor) -> list[Tensor]:
    return [picture(rows, 16, 48)]


def histogram(rows: Tensor) -> list[Tensor]:
    return [picture(rows, 64, 16)]


@dataclass
class Model:
    epochs: int
    # From the length of a row and the number of classes.
    network: Callable[[int, int], nn.Module]
    inputs: Callable[[Tensor], list[Tensor]] = lambda rows: [rows]
    options: tuple[str, ...] = ()


# True boxes need no detector, and one network serves both states of the line of sight.
BOXES, JOINT = ("boxes=visible",), ("states=joint",)
MODELS = {
    "position": Model(40, lambda size, classes: networks.perceptron(size, classes, 256, 256)),
    "vbala": Model(10, lambda size, classes: networks.Vdban(size, classes, False), options=BOXES),
    "vbala-corrected": Model(10, lambda size, classes: networks.Vdban(size, classes, True), options=BOXES),
    "saba": Model(10, lambda size, classes: networks.perceptron(size, classes, 64, 64, 128, 128, 1024, 1024), options=BOXES),
    "vbalu": Model(10, lambda _, classes: networks.picture_classifier(12, 16, 48, classes), sif, BOXES),
    "bmba": Model(6, lambda _, classes: networks.Bmba(classes), lambda x: [x[:, :2].contiguous(), picture(x[:, 2:], 24, 64)]),
    "lba": Model(10, lambda _, classes: networks.picture_classifier(8, 64, 16, classes), histogram),
    "vpbct": Model(5, lambda _, __: networks.Sibpn(12), sif, BOXES),
    "lidar-cnn": Model(5, lambda _, classes: networks.histogram_cnn(classes), histogram, JOINT),
    "lidar-compact": Model(
        6, lambda _, classes: networks.LidarCompact(classes), lambda x: [picture(x[:, :4000], 200, 20), x[:, 4000:].contiguous()]
    ),
    "boxvote": Model(10, networks.BoxVote, options=BOXES),
}


def train(data: Path, name: str, epochs: int) -> tuple[Any, float]:
    """Returns the stored model and the seconds that the command took."""
    options = [f"--set={option}" for option in (*MODELS[name].options, f"epochs={epochs}")]
    (data / f"models/default/{name}.zip").unlink(missing_ok=True)
    start = time.perf_counter()
    done = subprocess.run([sys.argv[1], "train", data, "--model", name, *options, "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout), time.perf_counter() - start


def cached(data: Path, slot: str, rows: int) -> Tensor:
    """Beamloom's cache has a row for each link with beams outside the test split, in the dataset's order."""
    (file,) = data.glob(f"models/default/_cache/{slot}_*.f32")
    return torch.from_numpy(np.fromfile(file, np.float32).reshape(rows, -1))


def examples(data: Path, name: str, stored: Any, links: pd.DataFrame) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the features, the targets, and which rows are for training."""
    slot = {"vbalu": "sif-compact", "vpbct": "sif-compact", "lidar-cnn": "marked-histogram-compact"}.get(name, name)
    features, rates = cached(data, slot, len(links)), cached(data, "rates", len(links))
    training, options = torch.tensor((links["split"] == "train").to_numpy()), stored["options"]
    if name == "vpbct":
        ends = torch.tensor(np.flatnonzero(links.groupby(["episode", "receiver"])["snapshot"].diff(2) == 2))
        groups = torch.tensor(links["bct"].to_numpy(np.int64)).clamp(max=3) - 1
        return features[ends[:, None] + torch.arange(-2, 1)], groups[ends], training[ends]
    if "cut" in options:
        powers = cached(data, "powers", len(links))
        return features, F.normalize(powers * (powers >= powers.amax(1, True) / 10 ** (options["cut"] / 10)), 1), training
    if options.get("softness"):
        return features, (rates / (options["softness"] * rates.amax(1, True)).clamp(min=1e-30)).softmax(1), training
    return features, rates.argmax(1), training


def torch_epoch(data: Path, name: str, stored: Any, links: pd.DataFrame) -> Callable[[], None]:
    (fit,), options = stored["stations"], stored["options"]
    features, targets, training = examples(data, name, stored, links)
    network = MODELS[name].network(features.shape[-1], len(fit["site"]["pairs"]))
    batch, parameters = options["batch"] or 64, sum(p.numel() for p in network.parameters())
    loaders = [
        DataLoader(TensorDataset(*MODELS[name].inputs(features[rows]), targets[rows]), batch, shuffle=rows is training)
        for rows in (training, ~training)
    ]
    if (parameters, len(loaders[0])) != (fit["parameters"], fit["step"]):
        sys.exit(f"{name}: {parameters} parameters and {len(loaders[0])} steps, against {fit['parameters']} and {fit['step']}")
    kind = torch.optim.Adadelta if name == "lidar-cnn" else torch.optim.AdamW
    optimiser = kind(network.parameters(), options["learning_rate"], weight_decay=options["weight_decay"])

    def epoch() -> None:
        network.train()
        for *inputs, wanted in loaders[0]:
            optimiser.zero_grad()
            F.cross_entropy(network(*inputs), wanted).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():
            for *inputs, _ in loaders[1]:
                network(*inputs).argmax(1)

    return epoch


def seconds(work: Callable[[], None]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    source = Path(sys.argv[2]).resolve()
    links = pd.read_parquet(source / "labels/default")
    links = links[links["top_pairs"].notna() & (links["split"] != "test")].reset_index()
    print(f"PyTorch {torch.__version__} on {torch.get_num_threads()} threads; {len(links)} links to train and validate on\n")
    print("| Network | Parameters | First run of one epoch | Beamloom's epoch | PyTorch's epoch | Times as fast |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        for part in ("manifest.json", "samples", "labels", "scene"):
            os.symlink(source / part, data / part)
        for name in sys.argv[3:] or MODELS:
            stored, first_s = train(data, name, 1)
            epoch, epochs = torch_epoch(data, name, stored, links), MODELS[name].epochs
            epoch()
            turns = [(train(data, name, epochs)[1] / epochs, min(seconds(epoch), seconds(epoch))) for _ in range(TURNS)]
            ours_s, theirs_s = np.min(turns, axis=0)
            cells = [f"{stored['stations'][0]['parameters']:,}", f"{first_s:.1f} s", f"{ours_s:.3f} s", f"{theirs_s:.3f} s"]
            print(f"| `{name}` |", " | ".join(cells), f"| {theirs_s / ours_s:.2f} |", flush=True)


if __name__ == "__main__":
    main()
