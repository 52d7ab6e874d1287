package detect

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"beamloom/adapters/registry"
	"beamloom/internal/learn/archive"
	"beamloom/internal/learn/detect"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/durable"
)

// Request says which detector to fit.
type Request struct {
	Options Options
	Origin  archive.Origin
	// Engines may simulate its episodes. Without them, only the built-in ones and those that the user trusts may.
	Engines *registry.Registry
	// FirstWins keeps a detector that is stored while this one is being fitted.
	FirstWins bool
}

// Train fits a dataset's detector and stores it. It returns at once if that very detector is stored, and otherwise
// continues from a checkpoint of it if there is one. Progress counts the steps of the fit, which begin once the
// detector's own episodes have been simulated. Model.Source says if it had to do without them.
func Train(ctx context.Context, data *dataset.Dataset, request Request, progress schema.Progress) (*Detector, error) {
	r, err := newRig(data)
	if err != nil {
		return nil, err
	}
	earlier, err := Load(data)
	if err == nil && earlier.Model.Options == request.Options {
		return earlier, nil
	} else if err != nil && !errors.Is(err, ErrUntrained) {
		return nil, schema.BadInput("%w; move it away to train the detector again", err)
	}
	model, err := r.fit(ctx, request, progress)
	if err != nil {
		return nil, err
	}
	model.Origin = request.Origin
	write := durable.Write
	if request.FirstWins {
		write = durable.WriteOnce
	}
	if err := r.store(modelFile, model, write); err != nil {
		return nil, err
	}
	if err := os.Remove(r.data.Path(r.own(checkpointFile))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	detector, err := Load(data)
	if err == nil {
		detector.forgetOthers()
	}
	return detector, err
}

func (r *rig) fit(ctx context.Context, request Request, progress schema.Progress) (*detect.Model, error) {
	options := request.Options
	pictures, err := r.collect(ctx, options, cmp.Or(request.Engines, registry.Default()))
	if err != nil {
		return nil, err
	}
	defer pictures.close()
	model := &detect.Model{
		Format: detect.Format, Options: options, Identity: r.data.Identity, Source: pictures.source,
		Pictures: pictures.train.Len(), Build: schema.Version(),
	}
	// A checkpoint that is damaged or of another recipe only costs its steps.
	if file, err := os.ReadFile(r.data.Path(r.own(checkpointFile))); err == nil {
		if resumed, err := detect.Decode(file); err == nil && sameRecipe(resumed, model) {
			model = resumed
		}
	}
	return model, model.Continue(ctx, detect.Course{
		Cameras: r.cameras, Train: &pictures.train, HeldOut: &pictures.heldOut, Progress: progress,
		Checkpoint: func() error { return r.store(checkpointFile, model, durable.Write) },
	})
}

func sameRecipe(a, b *detect.Model) bool {
	return a.Format == b.Format && a.Options == b.Options && a.Identity == b.Identity && a.Source == b.Source &&
		a.Pictures == b.Pictures
}

func (r *rig) store(name string, model *detect.Model, write func(path string, data []byte) error) error {
	file, err := model.Encode()
	if err != nil {
		return err
	}
	return write(r.data.Path(r.own(name)), file)
}
