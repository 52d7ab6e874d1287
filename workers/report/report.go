// Package report describes a dataset and its scores in one HTML file, and saves its figures and tables for a paper.
package report

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"beamloom/internal/papers"
	"beamloom/schema/dataset"
	"beamloom/schema/durable"
	"beamloom/workers/evaluate"
	"beamloom/workers/labelled"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

type page struct {
	Title, Build, Labels, Fingerprint string
	// Folder holds the saved figures and tables.
	Folder string
	// Compared says that Xu et al.'s values stand beside ours.
	Compared  bool
	Tiles     []tile
	Words     []fact
	Map       *figure
	Snapshots []snapshot
	// NoMap and NoSnapshots say why there is none.
	NoMap, NoSnapshots string
	Sections           []section
}

// tile is a headline figure.
type tile struct{ Value, Name, Published string }

type fact struct{ Subject, Text string }

type section struct {
	Title   string
	Text    []string
	Tables  []*table
	Figures []*figure
}

// add leaves out the figures that have nothing to show, which are nil.
func (s *section) add(figures ...*figure) {
	s.Figures = append(s.Figures, slices.DeleteFunc(figures, func(f *figure) bool { return f == nil })...)
}

func (s *section) say(format string, args ...any) {
	s.Text = append(s.Text, fmt.Sprintf(format, args...))
}

// Write writes the report into the dataset's folder and returns its path. Scores may be nil.
func Write(ctx context.Context, corpus *labelled.Corpus, scores *evaluate.Result) (string, error) {
	return WriteTo(ctx, corpus.Dataset.Dir, corpus, scores, nil)
}

// WriteTo is Write for any folder. Unscored, if set, says why the trained models have no scores.
func WriteTo(ctx context.Context, dir string, corpus *labelled.Corpus, scores *evaluate.Result, unscored error) (string, error) {
	stats, err := gatherStatistics(ctx, corpus)
	if err != nil {
		return "", err
	}
	place, err := loadPlace(corpus)
	if err != nil {
		return "", err
	}
	folder := "report"
	if corpus.Labels.Name != dataset.DefaultLabels {
		folder += "-" + corpus.Labels.Name
	}
	compared := corpus.Paper() == papers.Vision
	p := page{
		Title: title(corpus), Build: corpus.Dataset.Build, Labels: corpus.Labels.Name,
		Fingerprint: corpus.Labels.Fingerprint, Folder: folder, Compared: compared,
		Tiles: stats.tiles(corpus, compared), Words: inWords(corpus, stats), Map: place.overview(stats),
	}
	if scores != nil {
		p.Sections = scoreSections(scores, compared)
	} else {
		p.Sections = []section{{Title: selectionTitle, Text: []string{whyUnscored(corpus, stats, unscored)}}}
	}
	p.Sections = append(p.Sections, stats.radioSection(corpus.Dataset), stats.beamSection(corpus))
	if absent := corpus.Dataset.Need("The map", "rx_position_m"); absent != nil {
		p.NoMap = absent.Error() + "."
	}
	p.NoSnapshots = "No link has beams to show."
	if !stats.hasRates {
		p.NoSnapshots = "A link is shown with the rate of every beam pair, which the imported files do not give."
	}
	p.Snapshots, err = snapshots(ctx, corpus, place, stats.examples())
	if err != nil {
		return "", err
	}
	if err := p.saveParts(dir); err != nil {
		return "", err
	}
	var html bytes.Buffer
	if err := pageTemplate.Execute(&html, p); err != nil {
		return "", err
	}
	path := filepath.Join(dir, folder+".html")
	return path, durable.Write(path, html.Bytes())
}

// saveParts draws the figures and saves them and the tables.
func (p *page) saveParts(dir string) error {
	var figures []*figure
	files := map[string][]byte{}
	if p.Map != nil {
		figures = append(figures, p.Map)
	}
	for _, s := range p.Snapshots {
		figures = append(figures, s.Figures...)
	}
	for _, s := range p.Sections {
		figures = append(figures, s.Figures...)
		for _, t := range s.Tables {
			files[t.Name+".csv"] = t.csv()
			maps.Copy(files, t.latex())
		}
	}
	for _, f := range figures {
		svg, err := f.svg()
		if err != nil {
			return err
		}
		f.Source, files[f.Name+".svg"] = dataURL("image/svg+xml", svg), svg
	}
	return replaceFiles(filepath.Join(dir, p.Folder), files)
}

// listName is the file that lists a report's parts, so that the next report removes its leftovers and nothing else.
const listName = "_files.txt"

func replaceFiles(folder string, files map[string][]byte) error {
	earlier, err := os.ReadFile(filepath.Join(folder, listName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name := range bytes.FieldsSeq(earlier) {
		if _, kept := files[string(name)]; !kept && filepath.Base(string(name)) == string(name) {
			_ = os.Remove(filepath.Join(folder, string(name))) // the user may have moved it
		}
	}
	var list bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := durable.Write(filepath.Join(folder, name), files[name]); err != nil {
			return err
		}
		list.WriteString(name + "\n")
	}
	return durable.Write(filepath.Join(folder, listName), list.Bytes())
}

func dataURL(mediaType string, data []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data))
}

// title leaves out the folder's name, so that equal datasets have equal reports.
func title(corpus *labelled.Corpus) string {
	s := corpus.Scenario
	text := fmt.Sprintf("%s at %g GHz", cmp.Or(corpus.Dataset.Source, s.Scene.File, s.Scene.Generator), s.Radio.FrequencyHz/1e9)
	if group := corpus.Labels.Group; group != "" {
		text += ": " + group
	}
	return text
}
