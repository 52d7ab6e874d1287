package exchange

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"beamloom/internal/must"
	"beamloom/internal/testfiles"
	"beamloom/workers/label"
)

var snippetUnderHeading = regexp.MustCompile("(?s)\n## ([^\n]+)\n[^#]*?(?:#[a-z][^#]*?)*```python\n(.*?)```")

func snippets(t *testing.T, page string) map[string]string {
	text := string(must.Get(os.ReadFile(filepath.Join(testfiles.Root(t), "docs", page))))
	found := map[string]string{}
	for _, match := range snippetUnderHeading.FindAllStringSubmatch(text, -1) {
		found[match[1]] = match[2]
	}
	if count := strings.Count(text, "```python"); count != len(found) {
		t.Fatalf("%s has %d snippets under %d headings", page, count, len(found))
	}
	return found
}

// afterSnippet checks what each snippet of docs/other-tools.md has made.
var afterSnippet = map[string]struct{ modules, check string }{
	"pandas": {"pandas pyarrow", `assert len(train) > 50 and train.groupby("los")["rate"].mean().is_monotonic_increasing`},
	"DuckDB": {"duckdb pandas", `assert strongest["links"].sum() > 50 and "" in set(strongest["strongest_path"])`},
	"Hugging Face `datasets`": {"datasets PIL", `
assert list(tables) == ["train", "validation", "test"] and image.size == (160, 60)
assert abs(rates[row["tx_beam"], row["rx_beam"]] - row["rate"]) < 1e-5 and rates.argmax() == row["top_pairs"][0]
assert all(set(table["split"]) == {name} for name, table in tables.items())`},
	"NumPy": {"numpy", `
assert rates.argmax() == arrays["top_pairs"][0, 0] and abs(rates.max() - arrays["rate"][0]) < 1e-4
assert first_paths.shape == (5, 8) and arrays["station"][0] == "rsu"`},
	"DeepMIMO": {"deepmimo pandas", correlate + `correlate(channels[..., 0], links, "narrow")
assert ((scenario.los == 1) == ours_by_key("narrow", links, "los")).all()`},
}

const correlate = `
def ours_by_key(folder, links, name):
    found = {}
    for split in set(links["split"]):
        a = np.load(f"{folder}/{split}.npz")
        found.update(zip(zip(a["episode"], a["snapshot"], a["station"], a["receiver"]), a[name]))
    return np.array([found[key] for key in zip(links["episode"], links["snapshot"], links["station"], links["receiver"])])

def correlate(theirs, links, folder):
    ours = ours_by_key(folder, links, "channel")[:, 0].astype(complex)
    assert theirs.shape == ours.shape, (theirs.shape, ours.shape)
    shares = [np.vdot(a, b).real / np.linalg.norm(a) / np.linalg.norm(b) for a, b in zip(ours, theirs.astype(complex)) if a.any()]
    print("least correlation", min(shares))
    assert len(shares) > 3 and min(shares) >= 0.999, min(shares)
`

var narrowband = []string{"labels.bandwidth=1kHz", "labels.subcarriers=1"}

func TestTheManualsSnippets(t *testing.T) {
	dir := t.TempDir()
	demo := filepath.Join(dir, "small")
	must.Do(os.CopyFS(demo, os.DirFS(tiny(t))))
	must.Get(label.Run(t.Context(), demo, label.Options{Name: "narrow", Sets: narrowband}))
	for name, options := range map[string]ExportOptions{
		"tables": {Format: "parquet", With: []string{"rates"}}, "arrays": {Format: "npz", With: []string{"channel"}},
		"deepmimo_scenarios/small": {Format: "deepmimo"}, "narrow": {Format: "npz", With: []string{"channel"}, Labels: "narrow"},
	} {
		options.Out = filepath.Join(dir, name)
		exported(t, demo, options)
	}
	for heading, snippet := range snippets(t, "other-tools.md") {
		t.Run(heading, func(t *testing.T) {
			after, known := afterSnippet[heading]
			if !known {
				t.Fatal("nothing checks this snippet")
			}
			runPython(t, dir, snippet+after.check, strings.Fields(after.modules)...)
		})
	}
}

// Upright panels answer to the zenith, which the manual's line arrays hardly do. Each device's lies another way.
func TestDeepMIMOWithPanelsTwoStationsAndMotion(t *testing.T) {
	testfiles.Python(t, "deepmimo", "pandas")
	dir := t.TempDir()
	demo := generate(t, filepath.Join(dir, "demo"), append([]string{"episodes=2", "sensors=null", "models=null",
		"stations.rsu.array.elements=[4,1,8]", "receivers.array.elements=[2,4,1]", "receivers.yaw=30", "stations.rsu.tilt=10",
		"stations.tall={position: [22, -10, 9], yaw: 20, tilt: 15, array: {elements: [1, 4, 8]}}"}, narrowband...)...)
	exported(t, demo, ExportOptions{Format: "deepmimo", Out: filepath.Join(dir, "deepmimo_scenarios/still")})
	exported(t, demo, ExportOptions{Format: "deepmimo", Episode: new(1), Out: filepath.Join(dir, "deepmimo_scenarios/moving"), Station: "tall"})
	exported(t, demo, ExportOptions{Format: "npz", With: []string{"channel"}, Out: filepath.Join(dir, "ours")})
	runPython(t, dir, "import deepmimo as dm, numpy as np, pandas as pd\n"+correlate+`
def channels(scenario, links):
    parameters = dm.ChannelParameters()
    parameters.bs_antenna.shape, parameters.ue_antenna.shape = np.array([4, 8]), np.array([2, 4])
    parameters.bs_antenna.rotation = links.filter(like="tx_rotation").to_numpy()[0]
    parameters.ue_antenna.rotation = links.filter(like="rx_rotation").to_numpy()
    return scenario.compute_channels(parameters)[..., 0]

still = dm.load("still")
for tx_set, links in pd.read_csv("deepmimo_scenarios/still/links.csv").groupby("tx_set"):
    correlate(channels(still[tx_set], links), links, "ours")
    direct = still[tx_set].los == 1
    metres = np.linalg.norm(still[tx_set].rx_pos - still[tx_set].tx_pos, axis=1)
    assert direct.any() and np.allclose(still[tx_set].delay[direct, 0] * 299792458, metres[direct], rtol=1e-3)
moving, links = dm.load("moving"), pd.read_csv("deepmimo_scenarios/moving/links.csv")
correlate(np.concatenate([channels(moving[scene], rows) for scene, rows in links.groupby("scene")]), links, "ours")

import matplotlib
matplotlib.use("Agg")
for name in "still", "moving":
    assert "concrete:\n- Permittivity: 5.24" in dm.summary(name, print_summary=False)
still[0].scene.plot(), moving[0].plot_rays(0)
moving.set_timestamps([0.25 * scene for scene in range(moving.n_scenes)])
cars = [thing for thing in moving[1].scene.objects if thing.label == "objects"]
assert len(cars) > 1 and 0.5 < max(np.linalg.norm(car.vel) for car in cars) < 40
assert np.isfinite(moving[1].doppler).all() and moving[1].doppler.any()
# The stored shift of a direct path is the receiver's speed towards the station, over the wavelength.
scene, exact = moving[1], np.load("deepmimo_scenarios/moving/scene_000001/doppler_t000_tx000_r001.npz")["doppler"]
towards = (scene.tx_pos - scene.rx_pos) / np.linalg.norm(scene.tx_pos - scene.rx_pos, axis=1, keepdims=True)
direct, per_metre = scene.los == 1, scene.rt_params["frequency"] / 299792458
assert direct.any() and np.allclose(exact[direct, 0] / per_metre, (scene.rx_vel * towards).sum(1)[direct], atol=0.3)
print("DeepMIMO", scene.doppler[direct, 0], "exact", exact[direct, 0])
scene.set_doppler(np.nan_to_num(exact))
assert np.allclose(scene.doppler, np.nan_to_num(exact))`)
}

func TestTablesHoldTheSameExtras(t *testing.T) {
	testfiles.Python(t, "pyarrow", "PIL")
	dir := t.TempDir()
	demo := generate(t, filepath.Join(dir, "demo"), "interval=2s", "stations.rsu.array.elements=[8,1,1]")
	with := []string{"channel", "rates", "points", "features"}
	exported(t, demo, ExportOptions{Format: "parquet", With: with, Out: filepath.Join(dir, "tables")})
	exported(t, demo, ExportOptions{Format: "npz", With: append(with, "images"), Out: filepath.Join(dir, "arrays")})
	runPython(t, dir, snippets(t, "sensors.md")["LIDAR"]+`
import io, json
import pyarrow.parquet as pq
from PIL import Image
about, arrays = json.load(open("tables/beamloom.json")), dict(np.load("arrays/train.npz"))
rows = pq.read_table("tables/train.parquet").to_pylist()
stored = [a | b for a, b in zip(pq.read_table("demo/samples").to_pylist(), pq.read_table("demo/labels/default").to_pylist())]
assert [{k: row[k] for k in stored[0]} for row in rows] == [row for row in stored if row["split"] == "train"]
assert {"channel", "rates", "points_roof", "features_position", "features_vbala"} <= {a["name"] for a in about["arrays"]}
lidar = next(s["lidar"] for s in about["sensors"] if s["name"] == "roof")
for i, row in enumerate(rows):
    for a in about["arrays"]:
        name = a["name"]
        other = arrays[name][slice(*arrays[name + "_offsets"][i : i + 2])] if -1 in a["shape"] else arrays[name][i]
        assert np.array_equal(np.frombuffer(row[name], a["dtype"]).reshape(a["shape"]), other) and other.any(), name
    assert np.allclose(np.frombuffer(row["points_roof"], "<f4").reshape(-1, 3), sweep_points(lidar, row["lidar_roof"]), atol=1e-4)
    assert np.array_equal(arrays["camera_left"][i], Image.open(io.BytesIO(row["camera_left"]["bytes"])))
    assert arrays["rates"][i].argmax() == row["top_pairs"][0] and arrays["receiver"][i] == row["receiver"]
    assert arrays["next_blockage"][i] == (-1 if row["next_blockage"] is None else row["next_blockage"])`)
}
