"""Commands as functions. Each runs in a process of its own, which has the working folder and environment of the moment."""

import contextlib
import csv
import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._dataset import Dataset, open
from ._errors import InputError
from ._process import Process
from ._windows import Windows
from ._wire import to_json

PathName = str | os.PathLike[str]
Predictions = Mapping[str, ArrayLike | Mapping[str, Any]]

# The most candidates that evaluate scores unless it is told otherwise, and the most that a report draws.
USUAL_CANDIDATES, REPORTED_CANDIDATES = 10, 120


def _run(command: str, operand: PathName, **flags: Any) -> Any:
    """A flag that is a list is repeated, and one that is None is left out."""
    args = [command, "--json"]
    for name, given in flags.items():
        values = given if isinstance(given, list) else [given]
        args += [f"--{name.replace('_', '-')}={value}" for value in values if value is not None]
    with contextlib.closing(Process()) as process:
        return json.loads(process.call("command", [*args, "--", os.path.expanduser(operand)]))


def generate(
    scenario: PathName,
    out: PathName,
    *,
    episodes: int | None = None,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    workers: int | None = None,
    labels: str | None = None,
) -> Dataset:
    """Make a dataset from a scenario file or a preset, or resume it, and open it.

    `set` changes the scenario's keys, as in {"radio.frequency": "60GHz", "sensors": None}. `labels` is as for `open`.
    """
    sets = [f"{key}={to_json(value)}" for key, value in (set or {}).items()]
    _run("generate", scenario, out=os.path.expanduser(out), episodes=episodes, seed=seed, set=sets, workers=workers)
    return open(out, labels=labels)


def evaluate(
    links: Dataset | Windows | PathName, predictions: Predictions | None = None, *, top: Sequence[int] = (), **flags: Any
) -> dict[str, Any]:
    """Score your models' choices beside the baselines and the trained models. The result is that of `evaluate --json`.

    `predictions` has an array for each model's name, with a row for each of `links`: whole numbers are pairs, best
    first, and floats are a score for every pair. In its place, a dict may have such "pairs", the chances of being
    "blocked", the names of the "best_station", and the words for the model's "inputs".

    For windows, a row predicts the window's link ahead, and is scored at its horizon. The split is the one that the
    links are in, or else the test split. Other keywords are the command's flags.
    """
    links, timing = _predicted(links)
    if timing:
        flags = {"horizon": timing["horizon_s"], **flags}
    splits = np.unique(links["split"])
    flags.setdefault("split", splits[0] if len(splits) == 1 else None)
    with _files(links, predictions or {}, max([USUAL_CANDIDATES, *top]), timing) as files:
        return _run("evaluate", links.path, labels=links._store.labels or None, predictions=files, top=list(top), **flags)


def report(
    links: Dataset | Windows | PathName, predictions: Predictions | None = None, *, out: PathName | None = None, **flags: Any
) -> Path:
    """Write the dataset's report, with `predictions` for the test links as in `evaluate`, and return its page."""
    links, timing = _predicted(links)
    with _files(links, predictions or {}, REPORTED_CANDIDATES, timing) as files:
        made = _run("report", links.path, labels=links._store.labels or None, predictions=files, out=out, **flags)
    return Path(made["report"]).absolute()


def _predicted(links: Dataset | Windows | PathName) -> tuple[Dataset, dict[str, Any]]:
    """The links that rows are for, and what a file of predictions declares of their timing."""
    if not isinstance(links, Windows):
        return links if isinstance(links, Dataset) else open(links), {}
    if len(links) == 0:
        raise InputError("there are no windows to score; no track is long enough for their length and horizon")
    snapshots = int(links.ahead["snapshot"][0] - links.now["snapshot"][0])
    return links.ahead, {"horizon_s": snapshots * links.ahead.interval_s, "history": links._past.shape[1]}


@contextlib.contextmanager
def _files(links: Dataset, predictions: Predictions, candidates: int, timing: Mapping[str, Any]) -> Iterator[list[Path]]:
    if not isinstance(predictions, Mapping):
        raise InputError("give the predictions under their model's name, as in {'mine': pairs}")
    key_names = ["episode", "snapshot", "station", "receiver"]
    shared = {name: column.tolist() for name, column in zip(key_names, links.read(*key_names), strict=True)}
    shared |= {name: [value] * len(links) for name, value in timing.items()}
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(number), f"{name}.csv") for number, name in enumerate(predictions)]
        for file, (name, given) in zip(files, predictions.items(), strict=True):
            if not re.fullmatch(r"\w[\w .+()-]{0,99}", name):
                raise InputError(f"{name!r} cannot name a model; use letters, digits, spaces and . + - ( )")
            columns = shared | _columns(name, links, given if isinstance(given, Mapping) else {"pairs": given}, candidates)
            file.parent.mkdir()
            with file.open("w", newline="", encoding="utf-8") as text:
                csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
        try:
            yield files
        except InputError as fault:  # the files are none of the caller's business, and line 2 is the array's row 0
            place = re.escape(folder) + r"[/\\]\d+[/\\](.+?)\.csv(?::(\d+))?"
            message = re.sub(place, lambda at: at[1] + (f", row {int(at[2]) - 2}" if at[2] else ""), str(fault))
            raise InputError(message) from None


def _columns(name: str, links: Dataset, parts: Mapping[str, Any], candidates: int) -> dict[str, list[Any]]:
    if not parts.keys() - {"inputs"} or parts.keys() - {"pairs", "blocked", "best_station", "inputs"}:
        raise InputError(f"{name} has {list(parts)}; give pairs, blocked or best_station, and inputs if you wish")
    columns: dict[str, list[Any]] = {}
    if "pairs" in parts:
        for rank, pairs in enumerate(_ranked(name, links, parts["pairs"], candidates).T.tolist()):
            columns[f"pair_{rank + 1}"] = ["" if pair == -1 else pair for pair in pairs]
    for part in parts.keys() & {"blocked", "best_station"}:
        values = _array(parts[part])
        if values.shape not in ((len(links),), (len(links), 1)):
            raise InputError(f"{name}'s {part} has the shape {values.shape}; give one for each of the {len(links)} links")
        if values.dtype.kind == "f" and np.isnan(values).any():
            raise InputError(f"{name}'s {part} holds NaN")
        columns[part] = values.ravel().tolist()
    if inputs := parts.get("inputs"):
        columns["inputs"] = [inputs if isinstance(inputs, str) else ", ".join(inputs)] * len(links)
    return columns


def _array(given: Any) -> NDArray[Any]:
    return np.asarray(given.detach().cpu() if hasattr(given, "detach") else given)


def _ranked(name: str, links: Dataset, given: Any, candidates: int) -> NDArray[Any]:
    values = _array(given)
    if values.shape[:1] != (len(links),) or values.size == 0 or values.dtype.kind not in "iuf":
        raise InputError(f"{name} is {values.dtype} {values.shape}; give numbers with a row for each of the {len(links)} links")
    if values.dtype.kind != "f" and values.ndim <= 2:
        return values.reshape(len(links), -1)
    for station in np.unique(links["station"]):
        tx_beams, rx_beams = links.beams(station) if station in links._store.about["beams"] else (0, 0)
        if tx_beams and (values.dtype.kind != "f" or values.shape[1:] not in ((tx_beams, rx_beams), (tx_beams * rx_beams,))):
            raise InputError(
                f"{name} is {values.dtype} {values.shape}; give whole numbers of pairs as [link] or [link, rank], or floats "
                f"that score every pair as [link, {tx_beams * rx_beams}] or [link, {tx_beams}, {rx_beams}]"
            )
    if np.isnan(values).any():
        raise InputError(f"{name} holds NaN, so its pairs cannot be ranked")
    scores = -values.reshape(len(links), -1)
    return np.stack([np.argsort(row, kind="stable")[:candidates].copy() for row in scores])
