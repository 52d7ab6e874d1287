import numpy as np
import pytest

import beamloom


def test_a_band_has_the_paths_of_a_dataset_at_its_carrier(tmp_path):
    keys = {"sensors": None, "models": None, "traffic.snapshots": 2, "radio.reflections": 2}
    band = {"radio.bands.sub6.frequency": "3.5GHz", "labels.band": "sub6"}
    both = beamloom.generate("junction", tmp_path / "both", episodes=1, set=keys | band)
    alone = beamloom.generate("junction", tmp_path / "alone", episodes=1, set=keys | {"radio.frequency": "3.5GHz"})
    assert len(alone[0]["paths"]) > 0
    assert list(both["paths_sub6"]) == list(both["paths"]) == list(alone["paths"])
    np.testing.assert_array_equal(both["rates"], alone["rates"])


def test_a_scene_traces_one_carrier_and_says_so(tmp_path):
    (tmp_path / "two.yaml").write_text("extends: tiny\nradio: {bands: {sub6: {frequency: 3.5GHz}}}\nlabels: {band: sub6}\n")
    with pytest.warns(beamloom.BeamloomWarning, match="frequency=3.5e"):
        scene = beamloom.Scene(tmp_path / "two.yaml")
    paths = scene.trace(rx=[8, 0, 2])
    assert paths.best_beams().tx_beam.item() >= 0
    for call in (lambda: paths.best_beams(band="sub6"), lambda: scene.trace(rx=[8, 0, 2], bands={"low": {"frequency": 2e9}})):
        with pytest.raises(beamloom.InputError, match="one carrier"):
            call()
