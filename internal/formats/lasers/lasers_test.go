package lasers

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"beamloom/schema"
)

func readText(t *testing.T, name, text string) ([]float64, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestEveryFormGivesTheSameLasers(t *testing.T) {
	for name, text := range map[string]string{
		"plain.csv": "elevation_deg\n2.5\n-15\n", "hesai.csv": "Channel,Elevation,Azimuth\n1,2.5,-1\n2,-15,1\n",
		"excel.csv": "\ufeffMy scanner\r\nLaser;Elevation (deg)\r\n1;2,5\r\n2;-15\r\n", "radians.csv": "elevation_rad\n0.04363323\n-0.26179939",
		"ros.yaml":    "lasers:\n- {laser_id: 0, vert_correction: 0.04363323}\n- {laser_id: 1, vert_correction: -0.26179939}\n",
		"padded.yaml": "lasers: [{vert_correction: 0.04363323}, {vert_correction: -0.26179939}, {vert_correction: 0}]\nnum_lasers: 2\n",
		"old.json":    `{"beam_altitude_angles": [2.5, -15]}`, "new.JSON": "\ufeff" + `{"beam_intrinsics": {"beam_altitude_angles": [2.5, -15]}}`,
	} {
		got, err := readText(t, name, text)
		if !slices.EqualFunc(got, []float64{2.5, -15}, func(rad, deg float64) bool { return math.Abs(schema.Degrees(rad)-deg) < 1e-6 }) {
			t.Errorf("%s gives %v: %v", name, got, err)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for want, file := range map[string][2]string{
		"the column elevation_deg": {"a.csv", "angle\n1\n"}, "laser 2 of 2 has the elevation 105": {"a.csv", "elevation\n80\n105\n"},
		"has 0 lasers": {"a.csv", "elevation\n"}, "has 300 lasers": {"a.csv", "elevation\n" + strings.Repeat("3\n", 300)},
		"may be radians": {"a.csv", "elevation\n-0.26\n0.04\n"}, "laser 1 has no number": {"a.json", `{"beam_altitude_angles": [null, 1]}`},
		"no vert_correction": {"a.yaml", "lasers: [{laser_id: 0}]"}, "neither": {"a.json", "{}"},
	} {
		if _, err := readText(t, file[0], file[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
