import difflib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Rows
from ._errors import InputError
from ._process import whole_path
from ._windows import Windows

if TYPE_CHECKING:
    import pyarrow

    from ._store import Store
    from ._torch import Examples


def open(path: str | os.PathLike[str], *, labels: str | None = None, lidar_noise: str | None = None) -> "Dataset":
    """Open a dataset with one of its label sets. `lidar_noise` is as for `beamloom export`."""
    from ._store import Store  # pyarrow is slow to import, and tracing does without

    store = Store(whole_path(path), labels or "", lidar_noise or "")
    data = Dataset(store, np.arange(store.starts[-1]))
    # A label set covers one group of receivers, and is blank on the links of the others.
    return data[data["split"] != "other"] if store.about["blanks"] else data


class Dataset:
    """Some or all of a dataset's links, in order.

    `data["name"]` reads an array with a row for each link, `data[7]` is one link, and a slice, a mask or a list of numbers
    gives those links as a Dataset. Nothing is read or decoded until it is asked for.
    """

    def __init__(self, store: "Store", rows: Rows) -> None:
        self._store, self._rows = store, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<beamloom.Dataset {self.path}: {len(self)} links>"

    @property
    def path(self) -> Path:
        return Path(self._store.path)

    @property
    def names(self) -> list[str]:
        """What can be read."""
        return list(self._store.names)

    @property
    def manifest(self) -> dict[str, Any]:
        """The scenario, the stations and the sensors' calibrations."""
        return json.loads((self.path / "manifest.json").read_bytes())

    @property
    def interval_s(self) -> float:
        return self._store.about["interval_s"]

    def beams(self, station: str | None = None) -> tuple[int, int]:
        """The sizes of a station's codebook and of the receivers'. The pair's number is tx_beam * the latter + rx_beam."""
        sizes = dict(self._store.about["beams"])
        rx_beams = sizes.pop("")
        chosen = {size for name, size in sizes.items() if station in (None, name)}
        if len(chosen) != 1:
            raise InputError(f"name one of the stations, which have these numbers of beams: {sizes}")
        return chosen.pop(), rx_beams

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: int) -> "Link": ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: slice | ArrayLike) -> "Dataset": ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.read(key)[0]
        rows = self._rows[key]
        if rows.ndim > 1:
            raise InputError(f"links are chosen by a number, a slice, a mask or a list of numbers, not by the shape {rows.shape}")
        return Dataset(self._store, rows) if rows.ndim else Link(Dataset(self._store, rows[None]))

    def __iter__(self) -> Iterator["Link"]:
        return (self[i] for i in range(len(self)))

    def read(self, *names: str) -> list[NDArray[Any]]:
        """Read several arrays at once. Where the links' shapes differ, as sweeps' do, it is an array of arrays."""
        return self._store.read(self._known(names), self._rows)

    def table(self, *columns: str) -> "pyarrow.Table":
        """Stored columns as they are, nulls included; `.to_pandas()` makes a data frame. The default is the small ones."""
        return self._store.table(self._known(columns), self._rows)

    def _known(self, names: Sequence[str]) -> Sequence[str]:
        for name in names:
            if name not in self._store.names:
                hint = "".join(f"did you mean {near!r}? " for near in difflib.get_close_matches(str(name), self.names, 1))
                raise InputError(f"{self.path} has no {name!r}; {hint}(it has: {', '.join(self.names)})")
        return names

    def split(self, name: str) -> "Dataset":
        """The links of "train", "validation" or "test"."""
        if name not in ("train", "validation", "test"):
            raise InputError(f"there is no split {name!r}; give train, validation or test")
        return self[self["split"] == name]

    def with_beams(self) -> "Dataset":
        """The links that have a best pair. The others have no path, or are in outage."""
        return self[self["pair"] >= 0]

    def windows(self, length: int, horizon_s: float = 0) -> Windows:
        """Every run of `length` snapshots of one track, each with the link that comes `horizon_s` after its last."""
        return Windows(self, length, horizon_s)

    def torch(self, *names: str, points: int | None = None) -> "Examples":
        """A PyTorch dataset whose items are tuples of these arrays. `points` takes that many from each sweep, evenly."""
        from ._torch import Examples

        return Examples(self._store, [(self._known(names), self._rows)], points)


class Link(Mapping[str, Any]):
    """One link, whose values are read as they are asked for."""

    def __init__(self, alone: Dataset) -> None:
        self._alone = alone

    def __getitem__(self, name: str) -> Any:
        return self._alone[name][0]

    def __contains__(self, name: object) -> bool:
        return name in self._alone._store.names

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default

    def __iter__(self) -> Iterator[str]:
        return iter(self._alone.names)

    def __len__(self) -> int:
        return len(self._alone.names)

    def __repr__(self) -> str:
        return "<beamloom.Link: episode {episode}, snapshot {snapshot}, {station} to {receiver}>".format_map(self)
