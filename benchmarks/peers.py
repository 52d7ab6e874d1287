"""Plain NumPy, pyarrow, Pillow and Embree scripts that do the jobs of Beamloom's commands, for timings.py.

python peers.py JOB SOURCE prints the seconds that the job took, without Python's start. A job that returns a number
has timed a share of its work, and gives the seconds for all of it on all cores.
"""

import hashlib
import io
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

KEY = ["episode", "snapshot", "station", "receiver"]
CORES = os.cpu_count() or 1


def binary(arrays: np.ndarray) -> Any:
    return pa.FixedSizeBinaryArray.from_buffers(pa.binary(arrays[0].nbytes), len(arrays), [None, pa.py_buffer(arrays)])


def write_shard(table: Any, path: Path, compression: str) -> None:
    """A shard has a checksum, and is on the disk before the import goes on."""
    content = pa.BufferOutputStream()
    pq.write_table(table, content, compression=compression, use_dictionary=False, write_statistics=False)
    data = content.getvalue()
    path.with_suffix(".sha256").write_text(hashlib.sha256(data).hexdigest())
    with path.open("wb", buffering=0) as file:
        file.write(data)
        os.fsync(file)


def import_vision(source: Path, out: Path) -> None:
    episodes = range(len(list(source.glob("Channels/*.npy"))))
    power, frames = 0.0, 0
    for q in episodes:
        channels, places = np.load(source / f"Channels/Channel_{q}.npy"), np.load(source / f"Locations/Carla_Location_{q}.npy")
        table = pa.table({"x": places[:, 0], "y": places[:, 1], "channel": binary(channels)})
        write_shard(table, out / f"samples-{q}.parquet", "none")
        power, frames = power + sum(float(np.vdot(h, h).real) for h in channels) / 16, frames + len(channels)
    noise = np.float32(10**2.95 * frames / power)
    w = (np.exp(1j * np.pi * np.outer(np.arange(64), np.sin(np.pi * (np.arange(64) / 64 - 0.5)))) / 8).astype("c8")
    for q in episodes:
        channels = np.load(source / f"Channels/Channel_{q}.npy")
        rates = np.array([np.log2(1 + noise * abs(w.conj().T @ h @ w) ** 2).mean(0).T.ravel() for h in channels])
        top = np.argsort(-rates, axis=1)[:, :10]
        labels = {"top_pairs": list(top), "top_rates": list(np.take_along_axis(rates, top, 1))}
        pq.write_table(pa.table(labels), out / f"labels-{q}.parquet")


def import_raymobtime(source: Path, out: Path) -> None:
    packed = np.load(source)
    places, grids, numbers = packed["POS"], packed["LIDAR"], packed["Y"].argmax(1)
    straight = np.round(-16 * np.cos(np.arctan2(places[:, 1] - 560, places[:, 0] - 746))) % 32
    rx_first = (numbers % 32 == straight).sum() > (numbers // 8 == straight).sum()
    pairs = numbers % 32 * 8 + numbers // 32 if rx_first else numbers
    table = pa.table({"position": list(places), "voxels": binary(np.ascontiguousarray(grids))})
    write_shard(table, out / "samples.parquet", "zstd")
    pq.write_table(pa.table({"tx_beam": pairs // 8, "rx_beam": pairs % 8}), out / "labels.parquet")


def links(source: Path, *columns: str) -> Iterator[dict[str, Any]]:
    for shard in sorted(source.glob("samples/*.parquet")):
        labels = pq.read_table(source / "labels/default" / shard.name).to_pylist()
        for sample, label in zip(pq.read_table(shard, columns=list(columns)).to_pylist(), labels, strict=True):
            yield sample | label


def field(link: dict[str, Any], name: str) -> np.ndarray:
    return np.array([path[name] for path in link["paths"]])


def factors(link: dict[str, Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each path's spectrum and its responses at the two line arrays, for the preset vision-v2x."""
    delays = field(link, "delay_s") * 100e6
    delays -= delays.min() if len(delays) else 0
    taps = np.arange(int(np.ceil(delays.max(initial=0))) + 16)
    t = taps - delays[:, None]
    pulses = np.sinc(t) * np.cos(0.1 * np.pi * t) / (1 - (0.2 * t) ** 2 + 1e-30)
    spectra = pulses @ np.exp(-2j * np.pi * np.outer(taps, np.arange(16)) / 16)
    spectra *= (field(link, "gain_re") + 1j * field(link, "gain_im"))[:, None]

    def response(end: str, yaw: float) -> np.ndarray:
        cosine = np.sin(field(link, f"{end}_zenith_rad")) * np.cos(field(link, f"{end}_azimuth_rad") - yaw)
        return np.exp(1j * np.pi * np.outer(cosine, np.arange(64))).astype("c8")

    return spectra.astype("c8"), response("arrival", link["rx_yaw_rad"]), response("departure", link["tx_yaw_rad"])


def product(spectra: np.ndarray, rx: np.ndarray, tx: np.ndarray) -> np.ndarray:
    return ((spectra.T[:, None] * rx.T).reshape(16 * 64, len(tx)) @ tx).reshape(16, 64, 64)


RADIO = ["paths", "tx_yaw_rad", "rx_yaw_rad", "rx_position_m"]


def export_vision(source: Path, out: Path) -> None:
    episode: list[dict[str, Any]] = []

    def save() -> None:
        channels: np.ndarray = np.empty((len(episode), 16, 64, 64), "c8")
        for frame, link in enumerate(episode):
            spectra, rx, tx = factors(link)
            channels[frame] = product(spectra, rx, np.ascontiguousarray(tx[:, ::-1]))
        np.save(out / f"Channel_{episode[0]['episode']}.npy", channels)
        np.save(out / f"Carla_Location_{episode[0]['episode']}.npy", [link["rx_position_m"][:2] for link in episode])
        episode.clear()

    for link in links(source, *RADIO):
        if episode and link["episode"] != episode[0]["episode"]:
            save()
        episode.append(link)
    save()


def save_splits(out: Path, rows: list[dict[str, Any]], *names: str) -> None:
    for split in {row["split"] for row in rows}:
        arrays: dict[str, Any] = {name: np.array([row[name] for row in rows if row["split"] == split]) for name in [*KEY, *names]}
        np.savez(out / f"{split}.npz", **arrays)


def rater(source: Path) -> Callable[[dict[str, Any]], np.ndarray]:
    """Return the function that gives every pair's rate on a link."""
    labels = json.loads((source / "labels/default/_set.json").read_text())
    w = (np.array(labels["receiver"]["weights"]) @ [1, 1j]).conj().T.astype("c8")

    def rates(link: dict[str, Any]) -> np.ndarray:
        spectra, rx, tx = factors(link)
        return np.log2(1 + np.float32(labels["power_over_noise"]) * abs(product(spectra, tx @ w, rx @ w)) ** 2).mean(0)

    return rates


def export_rates(source: Path, out: Path) -> None:
    rates = rater(source)
    save_splits(out, [link | {"rates": rates(link)} for link in links(source, *RADIO)], "rx_position_m", "rates")


def label(source: Path, out: Path) -> None:
    """Only the ten best pairs, with the noise level taken as known."""
    rates = rater(source)
    tops = [np.argpartition(-rates(link).ravel(), 10)[:10] for link in links(source, *RADIO)]
    write_shard(pa.table({"top_pairs": tops}), out / "labels.parquet", "zstd")


def export_parquet(source: Path, out: Path) -> None:
    writers: dict[str, Any] = {}
    for shard in sorted(source.glob("samples/*.parquet")):
        table, labels = pq.read_table(shard), pq.read_table(source / "labels/default" / shard.name).drop_columns(KEY)
        table = pa.table(table.columns + labels.columns, table.column_names + labels.column_names)
        for split in labels["split"].unique().to_pylist():
            if split not in writers:
                writers[split] = pq.ParquetWriter(out / f"{split}.parquet", table.schema)
            writers[split].write_table(table.filter(pc.field("split") == split))
    for writer in writers.values():
        writer.close()


def export_channel(source: Path, out: Path) -> None:
    rows = [link | {"channel": product(*factors(link))} for link in links(source, *RADIO)]
    save_splits(out, rows, "rx_position_m", "channel")


class Lidar:
    """The dataset's LIDAR, with its rays by azimuth and laser."""

    def __init__(self, source: Path) -> None:
        lidar = next(s["lidar"] for s in json.loads((source / "manifest.json").read_text())["sensors"] if "lidar" in s)
        elevation, azimuth = np.array(lidar["elevations_rad"]), np.arange(lidar["azimuth_steps"]) * lidar["azimuth_step_rad"]
        self.column, self.cosine = elevation.argsort(kind="stable").argsort(), np.cos(elevation).clip(0.1)
        flat = np.outer(np.exp(1j * azimuth), np.cos(elevation))
        self.rays = np.stack([flat.real, flat.imag, np.broadcast_to(np.sin(elevation), flat.shape)], -1)

    def ranges(self, sweep: bytes) -> np.ndarray:
        planes = np.frombuffer(pa.input_stream(pa.py_buffer(sweep), "zstd").read(), np.uint8)
        gap, zigzag = planes.reshape(8, -1).T.copy().view("<u4").astype(np.int64).T
        table = np.zeros(self.rays.shape[:2])
        table.ravel()[gap.cumsum()] = (zigzag >> 1) ^ -(zigzag & 1)
        return table.cumsum(0).cumsum(1)[:, self.column] * (0.004 * self.cosine.min() / self.cosine)


def export_raymobtime(source: Path, out: Path) -> None:
    lidar = Lidar(source)
    w_tx, w_rx = np.fft.fft(np.eye(32)), np.fft.fft(np.eye(8))

    def voxel(points: np.ndarray) -> Any:
        return tuple(np.rint((points + [2, 131, 0]) / [1.15, 1.25, 1]).clip(0, [19, 199, 9]).astype(int).T)

    rows = list(links(source, *RADIO, "lidar_roof"))
    for link in rows:
        ranges = lidar.ranges(link["lidar_roof"])
        yaw, place, hit = link["rx_yaw_rad"], np.array(link["rx_position_m"]), ranges > 0
        turn = np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
        points = (lidar.rays[hit] * ranges[hit, None]) @ turn + (place + [0, 0, 0.95])
        grid = link["input"] = np.zeros((20, 200, 10), np.int8)
        grid[voxel(points[(points[:, 2] > 0.2) & (((points - place) ** 2).sum(1) < 1e4)])] = 1
        grid[voxel(np.array([0, 0, 3]))], grid[voxel(place)] = -1, -2
        a_tx = np.exp(-1j * np.pi * np.outer(np.cos(field(link, "departure_azimuth_rad")), np.arange(32)))
        a_rx = np.exp(1j * np.pi * np.outer(np.arange(8), np.cos(field(link, "arrival_azimuth_rad") + yaw - np.pi)))
        link["gains"] = abs(w_rx.conj().T @ (a_rx * (field(link, "gain_re") - 1j * field(link, "gain_im"))) @ a_tx @ w_tx)
    for split in {row["split"] for row in rows}:
        chosen = [row for row in rows if row["split"] == split]
        np.savez_compressed(out / f"lidar_{split}.npz", input=[row["input"] for row in chosen])
        np.savez(out / f"beams_output_{split}.npz", output_classification=np.array([row["gains"] for row in chosen], "c16"))
        np.savez(out / f"coord_{split}.npz", coordinates=[row["rx_position_m"][:2] for row in chosen])


def compare(source: Path, _: Path) -> None:
    lidar, agreeing = Lidar(source), 0
    for one, other in zip(links(source, "lidar_roof"), links(source, "lidar_roof"), strict=True):
        agreeing += np.count_nonzero(abs(lidar.ranges(one["lidar_roof"]) - lidar.ranges(other["lidar_roof"])) <= 0.01)


def checksums(source: Path, _: Path) -> None:
    def digest(path: Path) -> None:
        with path.open("rb") as file:
            hashlib.file_digest(file, "sha256")

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(digest, source.rglob("*.parquet")))


def read_all_but_blobs(source: Path, _: Path) -> None:
    pq.read_table(source / "samples", columns=[*KEY, "los", "blocker", "vehicles", *RADIO])
    pq.read_table(source / "labels/default")


def floating_cars(source: Path, _: Path) -> None:
    poses = []

    def take(name: str, attributes: dict[str, str]) -> None:
        if name == "vehicle":
            poses.append([float(attributes[key]) for key in ("x", "y", "angle", "speed")])

    parser = expat.ParserCreate()
    parser.StartElementHandler = take
    with source.open("rb") as file:
        parser.ParseFile(file)


def sensors(source: Path, _: Path) -> float:
    """The least that a ray caster needs: Embree, through Mitsuba, finds the distance along each ray in the still scene,
    and Pillow saves each picture at its fastest. Nothing is shaded, and there are no vehicles and no radio."""
    import drjit as dr
    from PIL import Image
    from sionna_peer import rt

    import mitsuba as mi  # isort: skip  (Sionna RT chooses its variant)

    scene, shard = rt.load_scene(str(source / "scene/scene.xml")).mi_scene, min(source.glob("samples/*.parquet"))
    keys, tried = pq.read_table(source / "samples", columns=KEY), pq.read_table(shard)
    tried = tried.take(np.linspace(0, len(tried) - 1, 12).astype(int)).to_pylist()
    total_s = 0.0
    for sensor in json.loads((source / "manifest.json").read_text())["sensors"]:
        end, camera = "tx" if "station" in sensor else "rx", sensor.get("camera")
        if camera:
            down, right = np.indices((camera["height"], camera["width"])) / camera["width"] * 2
            rays = np.stack([np.ones_like(right), 1 - right, down.mean() - down], -1)
        else:
            rays = Lidar(source).rays
        directions, times_s = mi.Vector3f(rays.reshape(-1, 3).T), []
        for link in tried:
            picture = Image.open(io.BytesIO(link["camera_" + sensor["name"]]["bytes"])).copy() if camera else None
            origin = mi.Point3f(np.add(link[end + "_position_m"], sensor["position_m"]).tolist())
            turn = mi.Transform4f().rotate([0, 0, 1], float(np.degrees(link[end + "_yaw_rad"] + sensor["yaw_rad"])))
            dr.make_opaque(origin, turn, directions)  # so that one kernel serves all
            began = time.perf_counter()
            scene.ray_intersect_preliminary(mi.Ray3f(origin, turn @ directions), coherent=True).t.numpy()
            cast = time.perf_counter()
            if picture:
                picture.save(io.BytesIO(), "PNG", compress_level=1)
            times_s.append(cast - began + (time.perf_counter() - cast) / CORES)
        total_s += float(np.median(times_s) * len(keys.group_by(KEY[:2] if end == "tx" else KEY).aggregate([])))
    return total_s


def seconds(job: str, source: Path) -> float:
    with tempfile.TemporaryDirectory(dir=".") as out:
        began = time.perf_counter()
        return globals()[job](source, Path(out)) or time.perf_counter() - began


if __name__ == "__main__":
    pa.table({"warm": [1]}).to_pylist()  # pyarrow imports pandas on first use
    began = time.perf_counter()
    times_s = [seconds(sys.argv[1], Path(sys.argv[2]))]
    if time.perf_counter() - began < 1:  # as timings.py does for Beamloom
        times_s += [seconds(sys.argv[1], Path(sys.argv[2])) for _ in range(2)]
    print(min(times_s))
