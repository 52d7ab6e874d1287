package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"beamloom/schema"
)

// DefaultLabels is the name of the label set that generate makes.
const DefaultLabels = "default"

const labelSetFile = "_set.json"

var labelSetName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// ErrNoLabelSet is in the error that OpenLabelSet returns for a name that the dataset does not have.
var ErrNoLabelSet = errors.New("no label set")

// Recipe is all that is needed to work out the rate of any pair from a link's paths. A field that is added must be
// left out of the JSON where it is not used, or stored label sets would no longer match their fingerprints.
type Recipe struct {
	// Samples is the SamplesDigest that the labels were made from.
	Samples string `json:"samples"`
	// Band is empty for the main carrier. Otherwise the paths are those of Dataset.InBand.
	Band string `json:"band,omitempty"`
	// Group names the receivers whose links are labelled. It is empty for those in no group.
	Group string `json:"receiver_group,omitempty"`
	// From is empty for paths. For an import it may be ChannelColumn, PairGainsColumn, BestPairColumn or NoRadio.
	From        string  `json:"from,omitempty"`
	BandwidthHz float64 `json:"bandwidth_hz"`
	Subcarriers int     `json:"subcarriers"`
	RollOff     float64 `json:"roll_off"`
	Criterion   string  `json:"criterion"` // "rate" or "power"
	// Wavefront is "spherical", which needs CarrierHz, or empty for plane.
	Wavefront string  `json:"wavefront,omitempty"`
	CarrierHz float64 `json:"carrier_hz,omitempty"`
	// PowerOverNoise is P/σ² as a ratio: a pair's SNR on a subcarrier is this times |w_rx·H·w_tx|².
	PowerOverNoise float64 `json:"power_over_noise"`
	// OutageSNRDB is the SNR under which a link has no beams, if there is one.
	OutageSNRDB *float64            `json:"outage_snr_db"`
	Stations    map[string]Codebook `json:"stations"`
	Receiver    Codebook            `json:"receiver"`
	// Settings holds the keys that the set was made from, as a scenario file gives them.
	Settings json.RawMessage `json:"settings"`
}

// Codebook is a device's array and beams.
type Codebook struct {
	// Elements counts them along the forward, left and up axes. The forward index varies fastest.
	Elements           [3]int  `json:"elements"`
	SpacingWavelengths float64 `json:"spacing_wavelengths"`
	// Ports is 2 for dual-polarised elements, whose first ports all come before the second ones, and otherwise 0.
	Ports int `json:"ports,omitempty"`
	// YawOffsetRad is added to the sample's yaw. It is zero unless the array was turned after tracing.
	YawOffsetRad float64 `json:"yaw_offset_rad"`
	TiltRad      float64 `json:"tilt_rad"`
	// Weights has one unit vector for each beam, as real and imaginary parts. A beam's gain towards a direction is
	// the sum of each weight's conjugate times its element's response.
	Weights [][][2]float64 `json:"weights"`
	// Measured, if it is set, gives the beams' gains. The array then has one element, and every weight is 1.
	Measured *BeamPatterns `json:"measured,omitempty"`
	// Unpruned is a codebook from a file as it was before pruning, so that the set can be made again without the file.
	Unpruned *Codebook `json:"unpruned,omitempty"`
}

// BeamPatterns are beams that are known only by their gain in each direction.
type BeamPatterns struct {
	schema.DirectionGrid
	// PolarAxis is the device's axis from which the zenith counts: 0 forward, 1 left or 2 up.
	PolarAxis int `json:"polar_axis"`
	// Gains has the power gain of each beam, then in each direction.
	Gains [][]float64 `json:"gains"`
}

// LabelSet is one folder under labels.
type LabelSet struct {
	Name string `json:"-"`
	// Fingerprint is a digest of the recipe. What was made from another fingerprint does not fit these labels.
	Fingerprint string `json:"fingerprint"`
	Recipe
	// Figures holds the training-free figures, which package label writes and reads.
	Figures json.RawMessage `json:"figures"`

	dir string
	// partial says that the dataset has groups of receivers, so that some stored rows may be blank.
	partial bool
}

// Links counts the set's links, as its figures do.
func (s *LabelSet) Links() int {
	var figures struct{ Links int }
	_ = json.Unmarshal(s.Figures, &figures) // package label reports figures that are damaged
	return figures.Links
}

// LabelSetNames lists the dataset's label sets in order.
func (d *Dataset) LabelSetNames() (names []string, err error) {
	entries, err := readFolder(filepath.Join(d.Dir, labelsName))
	for _, e := range entries {
		if e.IsDir() && labelSetName.MatchString(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names, err
}

func (d *Dataset) labelSetDir(name string) (string, error) {
	if !labelSetName.MatchString(name) {
		return "", schema.BadInput("%q cannot name a label set: use up to 64 letters, digits, '_', '.' and '-', "+
			"starting with a letter or digit", name)
	}
	return filepath.Join(d.Dir, labelsName, name), nil
}

// OpenLabelSet reads a label set's recipe, whether or not the samples have changed since. To use its rows, call Labels.
func (d *Dataset) OpenLabelSet(name string) (*LabelSet, error) {
	dir, err := d.labelSetDir(name)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, labelSetFile)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		names, _ := d.LabelSetNames()
		return nil, schema.BadInput("%w %q in %s, which has [%s]: generate or label makes one",
			ErrNoLabelSet, name, d.Dir, strings.Join(names, ", "))
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A large codebook's text is three times the size of its numbers, so it is never held whole.
	text := sha256.New()
	size, err := io.Copy(text, file)
	if err != nil {
		return nil, err
	}
	digest := string(text.Sum(nil))
	if parsed, found := d.parsedSets.Load(digest); found {
		set := parsed.(LabelSet)
		set.Name, set.dir = name, dir
		return &set, nil
	}
	set := &LabelSet{Name: name, dir: dir, partial: len(d.Groups) > 0}
	if err := jsonv2.UnmarshalRead(io.NewSectionReader(file, 0, size), set); err != nil {
		return nil, damaged(path, err)
	}
	if fingerprint, err := set.fingerprint(); err != nil || fingerprint != set.Fingerprint {
		return nil, damaged(path, "it does not match its fingerprint")
	}
	d.parsedSets.Store(digest, *set)
	return set, nil
}

// writeLabelSet writes a label set's file, and spares OpenLabelSet the parsing of it.
func (d *Dataset) writeLabelSet(file io.Writer, set LabelSet) error {
	text := sha256.New()
	both := io.MultiWriter(file, text)
	if err := jsonv2.MarshalWrite(both, set, json.DefaultOptionsV1()); err != nil {
		return err
	}
	if _, err := io.WriteString(both, "\n"); err != nil {
		return err
	}
	d.parsedSets.Store(string(text.Sum(nil)), set)
	return nil
}

// Labels opens a label set, and refuses one that was made from other samples than the dataset holds now.
func (d *Dataset) Labels(name string) (*LabelSet, error) {
	set, err := d.OpenLabelSet(name)
	if err != nil {
		return nil, err
	}
	samples, err := d.SamplesDigest()
	if err != nil {
		return nil, err
	}
	if samples != set.Samples {
		return nil, schema.BadInput("the samples in %s have changed since the label set %q was made: run generate again",
			d.Dir, name)
	}
	return set, nil
}

func (r *Recipe) fingerprint() (string, error) {
	text := sha256.New()
	err := jsonv2.MarshalWrite(text, r, json.DefaultOptionsV1())
	return hex.EncodeToString(text.Sum(nil)), err
}

// Shards lists the set's shards.
func (s *LabelSet) Shards() ([]Shard, error) {
	shards, _, err := listShards(s.dir)
	return shards, err
}

// Open opens the labels of one shard, with the columns chosen as for Dataset.OpenSamples. Its rows are those of
// Dataset.For this set.
func (s *LabelSet) Open(shard Shard, columns ...string) (*Reader[Label], error) {
	reader, err := openReader(filepath.Join(s.dir, shard.Name()), ownerStamp(s.Fingerprint, shard), labelFields(), columns)
	if err != nil || !s.partial {
		return reader, err
	}
	return reader.showOnly("split", func(l *Label) bool { return l.Split != OtherGroup })
}

// Read returns the labels of one shard, in the order of its samples.
func (s *LabelSet) Read(shard Shard, columns ...string) ([]Label, error) {
	return readAll(s.Open(shard, columns...))
}

// All streams the labels of all shards.
func (s *LabelSet) All(columns ...string) iter.Seq2[Label, error] {
	return streamShards(s.Shards, func(shard Shard) (*Reader[Label], error) { return s.Open(shard, columns...) })
}

// Check tests the checksum of one shard of labels, and that it belongs to this set under this name.
func (s *LabelSet) Check(shard Shard) error {
	if err := checkBytes(filepath.Join(s.dir, shard.Name())); err != nil {
		return err
	}
	reader, err := s.Open(shard)
	if err != nil {
		return err
	}
	return reader.Close()
}

// Intact reports whether the set has exactly these shards, and each passes Check.
func (s *LabelSet) Intact(shards []Shard) bool {
	found, err := s.Shards()
	return err == nil && slices.Equal(found, shards) &&
		!slices.ContainsFunc(shards, func(shard Shard) bool { return s.Check(shard) != nil })
}
