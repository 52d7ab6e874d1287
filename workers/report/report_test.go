package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"beamloom/internal/must"
	"beamloom/workers/evaluate"
	"beamloom/workers/labelled/labelledtest"
)

func TestReportIsWholeOfflineAndRepeatable(t *testing.T) {
	c := labelledtest.Street(t, 10, "models.position.epochs=2", "weather.rain=[0, 25]")
	scores := must.Get(evaluate.Run(t.Context(), c, evaluate.Options{PositionErrorsM: evaluate.PaperPositionErrorsM}))
	const odd = `=<b>&"R_1"%`
	for i := range scores.Scores {
		scores.Scores[i].Model = strings.Replace(scores.Scores[i].Model, evaluate.KeepLastBeam, odd, 1)
	}
	scores.Methods[1].Name = odd
	page := must.Get(os.ReadFile(must.Get(Write(t.Context(), c, scores))))
	folder := filepath.Join(c.Dataset.Dir, "report")

	if outside := regexp.MustCompile(`(src|href)="[^d#]`).Find(page); outside != nil || bytes.Contains(page, []byte(odd)) {
		t.Errorf("the page reaches outside (%s), or a name became markup", outside)
	}
	for _, want := range []string{"50.0%</b>in line of sight", "120</b>snapshots", "4.2%</b>without a path", "rain 0 to 25 mm/h."} {
		if !bytes.Contains(page, []byte(want)) {
			t.Errorf("the page lacks %q", want)
		}
	}
	// One test episode gives no intervals, and 8 beams are not the paper's 64.
	checkReport(t, folder+".html", "!Bands are", "!Brackets are", "!published", "!moves the boxes", "!The last bar")
	for _, name := range regexp.MustCompile(`<code>([\w-]+\.\w+)</code>`).FindAllSubmatch(page, -1) {
		content := must.Get(os.ReadFile(filepath.Join(folder, string(name[1]))))
		if filepath.Ext(string(name[1])) == ".svg" {
			checkSVG(t, name[1], content)
		}
	}
	tex := must.Get(os.ReadFile(filepath.Join(folder, "scores.tex")))
	if !bytes.Contains(tex, []byte(`\textless{}b\textgreater{}\&"R\_1"\%`)) {
		t.Errorf("the name is not escaped in\n%s", tex)
	}
	if rows := must.Get(os.ReadFile(filepath.Join(folder, "scores.csv"))); !bytes.Contains(rows, []byte(`"'=<b>`)) {
		t.Errorf("the name is a formula in\n%.300s", rows)
	}
	if again := must.Get(os.ReadFile(must.Get(Write(t.Context(), c, scores)))); !bytes.Equal(page, again) {
		t.Error("a second report differs")
	}

	must.Do(os.WriteFile(filepath.Join(folder, "mine.svg"), nil, 0o644))
	must.Get(Write(t.Context(), c, nil))
	left := must.Get(filepath.Glob(filepath.Join(folder, "*")))
	if !slices.Contains(left, filepath.Join(folder, "mine.svg")) ||
		slices.Contains(left, filepath.Join(folder, "scores.csv")) {
		t.Errorf("a report must remove its own leftovers and nothing else, got %v", left)
	}
}

func checkSVG(t *testing.T, name, content []byte) {
	t.Helper()
	if regexp.MustCompile(`[ ",MLZ](NaN|[+-]Inf)`).Match(content) {
		t.Errorf("%s has a coordinate that is not finite", name)
	}
	if bytes.Count(content, []byte("<image ")) != bytes.Count(content, []byte(`preserveAspectRatio="none"`)) {
		t.Errorf("%s has an image that would not fill its axes", name)
	}
	for decoder := xml.NewDecoder(bytes.NewReader(content)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
}

func TestPairMapPutsTheStationBeamAcross(t *testing.T) {
	picture := pairPicture(4, 2, func(pair int) float64 {
		if pair == 3*2+0 {
			return 1
		}
		return 0
	})
	size := picture.Bounds().Size()
	if picture.NRGBAAt(size.X-1, size.Y-1) != shade(1) || picture.NRGBAAt(size.X-1, 0) != shade(0) ||
		picture.NRGBAAt(0, size.Y-1) != shade(0) {
		t.Error("station beam 3 with receiver beam 0 must be at the bottom right")
	}
}

func TestTicksAreRound(t *testing.T) {
	for want, bounds := range map[string][2]float64{"-0.2 0.0 0.2 0.4 0.6": {-0.3, 0.65}, "0 10 20 30 40 50 60": {-0.5, 63.5}} {
		var labels []string
		for _, tick := range (roundTicks{}).Ticks(bounds[0], bounds[1]) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
