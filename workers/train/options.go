package train

import (
	"fmt"

	"beamloom/adapters/registry"
	"beamloom/internal/learn/archive"
	"beamloom/schema"
)

// Options says what to fit.
type Options struct {
	Model string
	// Name is what the result is stored and scored as. It defaults to Model.
	Name string
	// Settings lies over the model's defaults, as learn.NewMethod takes it. Origin says who chose them.
	Settings any
	Origin   archive.Origin
	// Unasked says that the user did not ask for this fit by itself. A stored model whose options have a more
	// deliberate origin then stays, or if it is stale, is fitted again with its own options.
	Unasked bool
	// Engines is as in detect.Request.
	Engines *registry.Registry
	Watcher
}

// Watcher is told what goes on. Either field may be nil, and fits that run at once call them at once.
type Watcher struct {
	// Begin is told of each long job, and of what its progress counts.
	Begin func(job, unit string) (progress schema.Progress, finish func())
	// Notice is told what the user should know.
	Notice func(text string)
}

func (w Watcher) begin(job, unit string) (schema.Progress, func()) {
	if w.Begin == nil {
		return nil, func() {}
	}
	return w.Begin(job, unit)
}

// Noticef formats a notice.
func (w Watcher) Noticef(format string, args ...any) {
	if w.Notice != nil {
		w.Notice(fmt.Sprintf(format, args...))
	}
}

// keeps reports whether a stored model of other options is to keep them.
func (o Options) keeps(stored archive.Origin) bool { return o.Unasked && !stored.YieldsTo(o.Origin) }

// settleAgainst is keeps, and tells the user what becomes of the stored model.
func (o Options) settleAgainst(stored archive.Origin) (keep bool) {
	keep = o.keeps(stored)
	if keep {
		o.Noticef("%s keeps the options that it was trained with; 'beamloom train --model %[1]s' replaces it", o.Model)
	} else if o.Unasked {
		o.Noticef("%s is trained again, since its options have changed", o.Model)
	}
	return keep
}
