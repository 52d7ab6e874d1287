import pickle
import shutil
import subprocess

import numpy as np
import pytest

import beamloom
from beamloom import InputError
from beamloom._process import program


def test_arrays_are_those_of_the_export(tiny, tmp_path):
    flags = ["--format=npz", "--with=images,points,channel,rates", "--lidar-noise=blensor", f"--out={tmp_path}/arrays"]
    subprocess.run([program(), "export", tiny.path, *flags], check=True, capture_output=True)
    exported, test = np.load(tmp_path / "arrays/test.npz"), beamloom.open(tiny.path, lidar_noise="blensor").split("test")
    order = np.random.default_rng(0).integers(len(test), size=9)
    for name in ["camera_front", "channel", "rates", "rx_position_m", "receiver", "los", "top_pairs", "next_blockage"]:
        assert np.array_equal(test[order][name], exported[name][order]), name
    assert np.array_equal(np.concatenate(test["points_roof"]), exported["points_roof"])
    assert np.array_equal(test["rates"].reshape(len(test), -1).argmax(1), test["pair"])


def test_links_and_tables(tiny):
    link, table = tiny[-1], tiny[::-1].table("episode", "paths", "rate")
    assert link["episode"] == 9 and link["camera_front"].shape == (60, 160, 3) and "rates" in link and "rats" not in link
    assert link["depth_front"].dtype == np.float32 and link["mask_front"].shape == (60, 160)
    assert table["paths"][0].as_py() == link["paths"] and table["rate"][0].as_py() == link["rate"]
    assert tiny.table().num_rows == len(tiny) == sum(len(tiny.split(name)) for name in ("train", "validation", "test"))
    assert tiny.beams() == (16, 64) and tiny[:0]["episode"].shape == (0,) and len(tiny[:0]["camera_front"]) == 0
    assert np.array_equal(pickle.loads(pickle.dumps(tiny[3:5]))["camera_left"], tiny[3:5]["camera_left"])


def test_windows_are_those_of_a_plain_search(tiny):
    data = tiny[np.random.default_rng(1).random(len(tiny)) < 0.8]
    keys = set(zip(*data.read("episode", "receiver", "snapshot"), strict=True))
    expected = sorted((e, r, s) for e, r, s in keys if {(e, r, s - 2), (e, r, s - 1), (e, r, s + 2)} <= keys)
    windows = data.windows(3, horizon_s=0.5)
    assert list(zip(*windows.now.read("episode", "receiver", "snapshot"), strict=True)) == expected and len(expected) > 10
    assert np.array_equal(windows["snapshot"], windows.ahead["snapshot"][:, None] + [-4, -3, -2])
    assert np.array_equal(data[:30].windows(2)["camera_back"][:, 1], data[:30].windows(2).now["camera_back"])
    assert len(tiny.windows(10**9)) == len(tiny.windows(1, 1000)) == 0


def test_predictions_are_scored_and_reported(tiny, tmp_path):
    test = tiny.split("test")[::-1]
    rates = test["rates"]
    predictions = {"by rate": rates, "ranked": test["top_pairs"][:, 1::-1], "none": np.full(len(test), -1)}
    scores = {(s["model"], s["top"]): s for s in beamloom.evaluate(test, predictions, top=[1, 2])["scores"]}
    assert [scores[key]["accuracy"] for key in [("by rate", 1), ("ranked", 1), ("ranked", 2), ("none", 1)]] == [1, 0, 1, 0]
    assert "by rate" in beamloom.report(test, predictions, out=tmp_path).read_text()


def test_the_distance_based_accuracy_has_its_three_candidates_whatever_the_top(tiny):
    test = tiny.split("test")
    scores = {"mine": np.random.default_rng(1).random((len(test), *test.beams()))}
    dbas = [[s["dba"] for s in beamloom.evaluate(test, scores, top=top)["scores"] if s["model"] == "mine"] for top in ([1], [5])]
    assert dbas[0] == dbas[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: beamloom.open(d.path / "samples"), "no dataset"),
        (lambda d: beamloom.open(d.path, labels="other"), "other"),
        (lambda d: d["camera_frnt"], "did you mean 'camera_front'"),
        (lambda d: d.split("val"), "validation"),
        (lambda d: d.table("rates"), "not stored"),
        (lambda d: d.windows(2, 0.3), "multiple of the dataset's interval, 0.25 s"),
        (lambda d: beamloom.evaluate(d, {"mine": [1, 2]}), "a row for each"),
        (lambda d: beamloom.evaluate(d, {"mine": d["pair"].astype(float)}), "score every pair"),
        (lambda d: beamloom.evaluate(d, {"mine": d["pair"] + 5000}), "^mine, row 0: pair_1"),
        (lambda d: beamloom.evaluate(d.split("test")[1:], {"mine": d.split("test")["pair"][1:]}), "^mine lacks 1 of"),
        (lambda d: beamloom.evaluate(d, {"../mine": d["pair"]}), "cannot name a model"),
        (lambda d: beamloom.generate("tiny", d.path, set={"radio.frequncy": 1}), 'did you mean "frequency"'),
    ],
)
def test_bad_input(tiny, call, message):
    with pytest.raises(InputError, match=message):
        call(tiny)


def test_labels_that_change_meanwhile_are_not_mixed(tiny, tmp_path):
    label = [program(), "label", shutil.copytree(tiny.path, tmp_path / "copy"), "--name=other"]
    subprocess.run([*label, "--set=labels.subcarriers=4"], check=True, capture_output=True)
    data = beamloom.open(tmp_path / "copy", labels="other")
    subprocess.run([*label, "--set=labels.subcarriers=2"], check=True, capture_output=True)
    with pytest.raises(beamloom.BeamloomError, match="open it again"):
        data["pair"]
