from pathlib import Path

import numpy as np

import beamloom


def test_a_label_set_opens_the_links_of_its_group(tmp_path: Path) -> None:
    keys = {
        "sensors": None,
        "models": None,
        "radio.reflections": 1,
        "traffic.snapshots": 3,
        "traffic.receiver_type": ["car", "walker"],
    }
    group = {"receivers.groups.walker.array.elements": [1, 4, 1], "sensors.phone": {"kind": "gnss", "carrier": "walker"}}
    cars = beamloom.generate("junction", tmp_path / "data", episodes=2, set=keys | group)
    people = beamloom.generate("junction", tmp_path / "data", episodes=2, set=keys | group, labels="walker")
    assert (set(cars["receiver_group"]), set(people["receiver_group"])) == ({""}, {"walker"})
    assert (cars.beams(), people.beams()) == ((64, 16), (64, 4))
    assert "gnss_phone" not in cars.names
    assert np.abs(people["gnss_phone"] - people["rx_position_m"]).max() < 20
    for data in (cars.with_beams(), people.with_beams()):
        rates = data["rates"].reshape(len(data), -1)
        np.testing.assert_allclose(rates[np.arange(len(data)), data["pair"]], data["rate"], rtol=1e-4)
    assert set(people.windows(2)["receiver_group"].ravel()) == {"walker"}
