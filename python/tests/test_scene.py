import json
import pickle
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import beamloom
from beamloom import Antennas, InputError, Scene
from beamloom._process import program

LIGHT_MPS = 299792458
WAVELENGTH_M = LIGHT_MPS / 28e9
TX, RX = [0, 0, 10], [30, 0, 2]
HOUSE = [(0.0008, 0.0008), (0.0008, 0.0009), (0.0009, 0.0009)]


def free_space(length_m):
    return WAVELENGTH_M / (4 * np.pi * length_m) * np.exp(-2j * np.pi * length_m / WAVELENGTH_M)


def test_two_rays_over_metal(ground):
    paths = ground.trace(TX, [RX, [30, 0, -2]])
    lengths_m = np.hypot(30, [8, 12])
    assert paths.count.tolist() == [[2, 0]] and paths.interactions.tolist() == [[["", "R"], ["", ""]]]
    np.testing.assert_allclose(paths.gain[0], [free_space(lengths_m), [0, 0]], rtol=5e-3)  # real metal loses a little
    np.testing.assert_allclose(paths.delay_s[0, 0], lengths_m / LIGHT_MPS)
    np.testing.assert_allclose(paths.points_m[0, 0], [[[np.nan] * 3], [[25, 0, 0]]], atol=1e-9)
    np.testing.assert_allclose(paths.departure_zenith_rad[0, 0], np.pi / 2 + np.arctan([8 / 30, 12 / 30]))
    np.testing.assert_allclose(np.abs(paths.arrival_azimuth_rad[0, 0]), np.pi)
    assert paths.los.tolist() == [[True, False]] and paths.blocker[0, 1] == "inside:ground" and paths.valid.sum() == 2


def test_a_call_changes_the_settings_only_for_itself(ground):
    assert ground.trace(TX, RX, reflections=0).count.item() == 1
    assert ground.trace(TX, RX, frequency="14GHz").gain[0, 0, 0] / ground.trace(TX, RX).gain[0, 0, 0] != 1
    assert ground.trace(TX, RX).count.item() == 2 and ground.radio["frequency"] == 28e9
    assert ground.trace(TX, np.empty((0, 3))).gain.shape == (1, 0, 0)


def test_the_command_finds_the_same_paths(tiny):
    file = tiny.path / "scene" / "scene.xml"
    flags = ["--tx=0,0,3", "--rx=8,20,1.6", "--reflections=2", "--paths=7", "--pattern=tr38901", "--tx-yaw=40", "--tx-tilt=9"]
    printed = json.loads(subprocess.check_output([program(), "trace", file, "--json", *flags]))["links"][0]["paths"]
    tx, rx = Antennas([0, 0, 3], yaw_deg=40, tilt_deg=9, pattern="tr38901"), Antennas([8, 20, 1.6], pattern="tr38901")
    paths = Scene(file).trace(tx, rx, reflections=2, paths=7)
    assert paths.gain[0, 0].tolist() == [complex(p["gain_re"], p["gain_im"]) for p in printed] and len(printed) == 7


def test_ports_of_mixed_designs(ground):
    paths = ground.trace(
        [Antennas(TX, polarization="dual"), Antennas(TX, polarization="horizontal")],
        [RX, Antennas(RX, polarization="dual")],
        reflections=0,
    )
    served = np.abs(paths.port_gains[:, :, 0]) > 1e-9
    assert served[0].tolist() == [[[1, 0], [0, 0]], [[1, 0], [0, 1]]] and served[1, 1].tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize("material", [None, "concrete", {"permittivity": 4, "conductivity": 0.1}])
def test_a_thing_blocks_moves_and_goes(ground, material):
    ground.add("bus", size_m=[3, 12, 8], position_m=[15, 0, 4], material=material)
    assert ground.trace(TX, RX).blocker.item() == "bus"
    ground.move("bus", [15, 4, 4])
    assert not ground.trace(TX, RX).los.item()
    ground.move("bus", yaw_deg=90)
    assert ground.trace(TX, RX).los.item() and ground.trace(TX, RX).count.item() > 2
    ground.remove("bus")
    assert ground.trace(TX, RX).count.item() == 2 and ground.things == ["ground"]


@pytest.mark.parametrize("material", [None, "glass"])
def test_doppler_is_how_fast_a_path_shortens(ground, material):
    velocity, step_s = np.array([2, -9, 0]), 1e-5

    def at(time_s):
        ground.add("van", size_m=[20, 2, 8], position_m=[15, 6, 4] + velocity * time_s, velocity_mps=velocity, material=material)
        return ground.trace(TX, Antennas(np.add(RX, [5 * time_s, 0, 0]), velocity_mps=[5, 0, 0]))

    now, later = at(0), at(step_s)
    assert now.count.item() == 4
    np.testing.assert_allclose(now.doppler_hz, (now.delay_s - later.delay_s) * 28e9 / step_s, rtol=1e-4)
    np.testing.assert_allclose(now.frequency_response(after_s=step_s), later.frequency_response(), rtol=2e-3)


def test_a_mesh_from_a_file(ground, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wall.obj").write_text("v 0 -9 0\nv 0 9 0\nv 0 9 20\nv 0 -9 20\nf 1 2 3 4\n")
    ground.add("wall", mesh="wall.obj", position_m=[15, 0, 0], material="wood")
    assert ground.trace(TX, RX).count.item() == 0
    assert ground.trace(TX, RX, transmissions=1).interactions[0, 0, 0] == "T"


@pytest.mark.parametrize("subcarriers", [8, 5])
def test_frequency_response_is_the_sum_over_paths(ground, subcarriers):
    paths = ground.trace(Antennas(TX, yaw_deg=30, array={"elements": [4, 1, 1]}), RX)
    response = paths.frequency_response(bandwidth=200e6, subcarriers=subcarriers, wavefront="plane")
    offsets_hz = (np.arange(subcarriers) - subcarriers // 2) * 200e6 / subcarriers
    along = np.sin(paths.departure_zenith_rad[0, 0]) * np.cos(paths.departure_azimuth_rad[0, 0] - np.radians(30))
    each = paths.gain[0, 0] * np.exp(-2j * np.pi * offsets_hz[:, None] * paths.delay_s[0, 0])
    assert response.shape == (1, 1, subcarriers, 1, 4)
    np.testing.assert_allclose(response[0, 0, :, 0], each @ np.exp(1j * np.pi * np.outer(along, np.arange(4))), rtol=1e-4)


def test_impulse_response_has_each_path_on_its_tap(ground):
    paths = ground.trace(TX, RX)
    taps = paths.impulse_response(32, bandwidth=2 / np.diff(paths.delay_s).item(), wavefront="plane").ravel()
    np.testing.assert_allclose(taps[[0, 2]], paths.gain[0, 0], rtol=1e-4)
    assert np.abs(np.delete(taps, [0, 2])).max() < 1e-9


def test_a_dataset_s_link_is_traced_and_labelled_again(tiny):
    scene = Scene(tiny.path)
    for link in tiny.with_beams()[::40]:
        for vehicle in link["vehicles"]:
            scene.add(
                vehicle["id"], size_m=vehicle["size_m"], position_m=vehicle["center_m"], yaw_deg=np.degrees(vehicle["yaw_rad"])
            )
        paths = scene.trace(rx=scene.receivers(link["rx_position_m"], yaw_deg=np.degrees(link["rx_yaw_rad"])))
        np.testing.assert_allclose(paths.delay_s[0, 0], [path["delay_s"] for path in link["paths"]])
        beams = paths.best_beams(3, criterion="power")
        powers = np.abs(np.fft.fft(paths.impulse_response(16)[0, 0], axis=0))
        np.testing.assert_allclose(powers, np.abs(link["channel"]), atol=1e-4 * powers.max())
        assert beams.tx_beam.shape == (1, 1, 3) and paths.best_beams().tx_beam.item() == link["tx_beam"]
        for name in scene.things:
            scene.remove(name)


def test_a_dataset_s_scene_needs_nothing_of_its_traffic():
    old = Path(__file__).parents[2] / "testdata/format1-runs/own"
    link = beamloom.open(old)[0]
    np.testing.assert_allclose(Scene(old).stations[link["station"]].position_m[0], link["tx_position_m"])


def test_best_beams_follow_the_link_budget(ground):
    tx = Antennas(TX, yaw_deg=90, array={"elements": [8, 1, 1]}, codebook={"kind": "dft"})
    paths = ground.trace(tx, [[30, 0, 10], [0, 0, -1]], reflections=0)
    beams = paths.best_beams(bandwidth=1e8, link_budget={"tx_power": 30, "noise_figure": 0}, wavefront="plane")
    snr = 8 * abs(free_space(30)) ** 2 / (1.380649e-23 * 290 * 1e8)
    assert beams.tx_beam.ravel().tolist() == [0, -1] and beams.rate.ravel() == pytest.approx([np.log2(1 + snr), 0])
    assert beams.snr_db.ravel() == pytest.approx([10 * np.log10(snr), np.nan], nan_ok=True)
    assert paths.best_beams(mean_snr=0, wavefront="plane").snr_db[0, 0] == pytest.approx(10 * np.log10(2))


def test_a_file_that_is_saved_anew_is_read_anew(ground, tmp_path):
    weights, found = np.array([[1, 1], [1, -1]], complex), []
    for saved in (weights, weights[::-1]):
        np.save(tmp_path / "beams.npy", saved)
        pair = Antennas(TX, array={"elements": [1, 2, 1]}, codebook={"file": tmp_path / "beams.npy"})
        found.append(ground.trace(pair, RX).best_beams().tx_beam.item())
    assert sorted(found) == [0, 1]


def test_a_scene_and_its_paths_can_be_pickled(ground):
    paths = ground.trace(TX, RX)
    copy = pickle.loads(pickle.dumps(ground))
    ground.remove("ground")
    assert copy.trace(TX, RX).count.item() == 2
    assert np.array_equal(pickle.loads(pickle.dumps(paths)).frequency_response(), paths.frequency_response())


def test_rain_and_trees_weaken_paths(tmp_path):
    dry, wet = (Scene(weather=weather).trace([0, 0, 9], [1000, 0, 9]).gain.item() for weather in (None, {"rain": 25}))
    assert 3 < 20 * np.log10(abs(dry / wet)) < 6  # ITU-R P.838 gives about 4 dB/km at 28 GHz
    with pytest.warns(beamloom.BeamloomWarning, match="episode 0"):
        Scene("tiny", weather={"rain": [0, 50]})
    corners = "".join(f'<node id="{i + 1}" lat="{lat}" lon="{lon}"/>' for i, (lat, lon) in enumerate(HOUSE))
    (tmp_path / "tree.osm").write_text(
        f'<osm><bounds minlat="-0.001" minlon="-0.001" maxlat="0.001" maxlon="0.001"/>{corners}'
        '<node id="9" lat="0" lon="0"><tag k="natural" v="tree"/><tag k="height" v="12"/></node><way id="1"><nd ref="1"/>'
        '<nd ref="2"/><nd ref="3"/><nd ref="1"/><tag k="building" v="yes"/><tag k="height" v="9"/></way></osm>'
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        paths = Scene(tmp_path / "tree.osm", reflections=0, diffractions=0).trace([0, 0, 8], [[30, 0, 8]])
    assert not paths.los.item() and abs(paths.gain.item()) < abs(free_space(30)) / 2


def test_materials_and_notes(tmp_path):
    file = tmp_path / "slab.obj"
    file.write_text("v -99 -99 0\nv 99 -99 0\nv 99 99 0\nv -99 99 0\nusemtl floor\nf 1 2 3 4\n")
    metal, wood = (Scene(file, materials={"floor": name}, diffractions=0).trace(TX, RX).gain for name in ("metal", "wood"))
    assert metal[0, 0, 0] == wood[0, 0, 0] and abs(metal[0, 0, 1]) > 3 * abs(wood[0, 0, 1])
    with pytest.warns(beamloom.BeamloomWarning, match="floor"):
        Scene(file)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: Scene("nowhere.xml"), "nowhere.xml"),
        (lambda s: Scene("tiyn"), 'did you mean "tiny"'),
        (lambda s: Scene("tiny", frequency=28), "radio.frequency"),
        (lambda s: s.trace(TX, RX, reflection=2), 'did you mean "reflections"'),
        (lambda s: s.trace(TX, RX, reflections=2.5), "reflections"),
        (lambda s: s.trace(TX, RX, frequency=np.nan), "frequency"),
        (lambda s: s.trace(TX, RX, engine="sionna"), "built-in engine"),
        (lambda s: s.trace(TX, [1, 2]), "x, y and z"),
        (lambda s: s.trace(TX, [[1, 2, 3], [1, 2]]), "x, y and z"),
        (lambda s: s.trace(TX, [1, 2, np.inf]), "finite"),
        (lambda s: s.trace(TX, [1, 2, 1e300]), "from the origin"),
        (lambda s: s.trace(rx=RX), "give tx"),
        (lambda s: s.trace(Antennas([TX] * 3, yaw_deg=[1, 2]), RX), "yaw_deg"),
        (lambda s: s.trace(Antennas(TX, yaw=3), RX), "yaw_deg"),
        (lambda s: s.trace(Antennas(TX, pattern="dipol"), RX), 'did you mean "dipole"'),
        (lambda s: s.trace(Antennas(TX, pattern_file="none.uan"), RX), "tx.pattern_file"),
        (lambda s: s.trace(TX, RX).best_beams(2), "number of pairs"),
        (lambda s: s.trace([TX, Antennas(TX, polarization="dual")], RX).frequency_response(), "each design apart"),
        (lambda s: s.trace(Antennas(TX, array={"elements": [32, 32, 1]}), [RX] * 99).frequency_response(subcarriers=4096), "GB"),
        (lambda s: s.move("car", TX), "nothing named"),
        (lambda s: s.add("car", size_m=[1, 0, 1]), "above 0"),
        (lambda s: s.add("car", mesh=np.eye(3)), "a pair of arrays"),
        (lambda s: s.move("ground", [1e200, 0, 0]), "from the origin"),
        (lambda s: s.add("car", size_m=[1, 1, 1], material="cheese"), "not an ITU material"),
        (lambda s: s.add("car", mesh=(np.eye(3), [[0, 1, 3]])), "vertices 0 to 2"),
    ],
)
def test_bad_input_names_its_cause_and_loses_nothing(ground, call, message):
    with pytest.raises(InputError, match=message):
        call(ground)
    assert ground.trace(TX, RX).count.item() == 2
