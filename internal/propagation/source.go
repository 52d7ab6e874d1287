package propagation

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// source is one transmitter with its links, which share its tubes.
type source struct {
	searches []*search // one for each goroutine
	links    []schema.Link
	leads    [][]lead // for each link
	// led is set if the leads give every path that the tubes would.
	led bool
	// progress is told of links that are done, and now and then of none while a link takes long.
	progress func(links int)
	roots    []tube
	// reaching holds the tubes that reach each link's receiver, if they were listed.
	reaching [][]*tube

	// ways holds each link's ways that touch detail.
	ways       [][]way
	glances    [][]glance
	glimpsed   []glimpsedEdge
	receiversM []vec
	receivers  *scene.Targets

	lit      sync.Once
	litAreas []litArea
}

// trace returns each link's paths.
func (src *source) trace(ctx context.Context) ([][]schema.Path, error) {
	first := src.searches[0]
	for _, s := range src.searches {
		s.source = src
		s.stores[fromTx].reset()
		if len(s.keptRoots) == 0 {
			s.stores[fromRx].reset()
		}
	}
	src.roots = first.stores[fromTx].roots(src.links[0].Tx, first.geometry.OriginM)
	// With mirror paths alone, it is cheaper to ask which receivers each tube reaches than the other way round, once
	// there are enough of them to pay for growing every tube.
	const manyLinks = 32
	lists := !src.led && len(src.links) >= manyLinks && first.mirrorsOnly()
	if lists || first.detailed {
		src.indexReceivers()
	}
	if lists {
		if err := src.listReaching(ctx); err != nil {
			return nil, first.explain(err, src.links[0])
		}
	}
	if first.detailed {
		var err error
		src.ways, err = src.launch(ctx)
		if err != nil {
			return nil, err
		}
	}

	paths := make([][]schema.Path, len(src.links))
	if len(src.links) == 1 && first.meetsHalfway() { // meetHalfway shares the work itself
		var err error
		paths[0], err = first.run(ctx, 0)
		return paths, err
	}
	// The first searches would want the same tubes at the same time, and only wait for each other. So until the first
	// link is done, the other goroutines grow tubes ahead of it.
	ahead, firstDone := context.WithCancel(ctx)
	defer firstDone()
	var taken atomic.Int64
	return paths, together(src.searches, func(s *search) (err error) {
		if s != first && src.reaching == nil && !src.led {
			src.growAhead(ahead, s)
		}
		for i := int(taken.Add(1)) - 1; i < len(paths) && err == nil; i = int(taken.Add(1)) - 1 {
			paths[i], err = s.run(ctx, i)
			firstDone()
		}
		return err
	})
}

func (src *source) indexReceivers() {
	for _, link := range src.links {
		src.receiversM = append(src.receiversM, link.Rx.Pose.PositionM.Sub(src.searches[0].geometry.OriginM))
	}
	src.receivers = scene.NewTargets(len(src.links), func(i int) (vec, vec) { return src.receiversM[i], src.receiversM[i] })
}

// together runs the work on each of the searches at once.
func together(team []*search, work func(*search) error) error {
	var group errgroup.Group
	for _, s := range team[1:] {
		group.Go(func() error { return work(s) })
	}
	err := work(team[0])
	return cmp.Or(err, group.Wait())
}

// share deals the numbers below count to a team, in runs that shorten towards the end.
func share(team []*search, count int, work func(s *search, i int) error) error {
	var taken atomic.Int64
	return together(team, func(s *search) error {
		for {
			run := max(1, (count-int(taken.Load()))/(16*len(team)))
			first := int(taken.Add(int64(run))) - run
			if first >= count {
				return nil
			}
			for i := first; i < min(first+run, count); i++ {
				if err := work(s, i); err != nil {
					return err
				}
			}
		}
	})
}

// branches grows the roots, and returns their children.
func (src *source) branches(s *search) (branches []*tube) {
	for i := range src.roots {
		s.grow(&src.roots[(i+s.number)%len(src.roots)], fromTx, everything) // each goroutine starts on another
	}
	for i := range src.roots {
		branches = appendEach(branches, src.roots[i].children)
	}
	return branches
}

// growAhead grows this goroutine's share of the tubes level by level, until the context ends or memory runs short.
func (src *source) growAhead(ctx context.Context, s *search) {
	var open []*tube
	for i, t := range src.branches(s) {
		if i%(len(src.searches)-1) == s.number-1 {
			open = append(open, t)
		}
	}
	for ; len(open) > 0 && ctx.Err() == nil && s.stores[fromTx].tubes.size() < mostTubes/8/len(src.searches); open = open[1:] {
		if t := open[0]; s.branches(t) && !s.waitsForALink(t) {
			s.grow(t, fromTx, everything)
			open = appendEach(open, t.children)
		}
	}
}

// listReaching grows every tube, and notes the receivers that each reaches.
func (src *source) listReaching(ctx context.Context) error {
	type arrival struct {
		link int32
		tube *tube
	}
	look := func(finds []arrival, t *tube) []arrival {
		src.receivers.Near(&t.View, everything, func(link int32) bool {
			if t.reaches(src.receiversM[link]) {
				finds = append(finds, arrival{link, t})
			}
			return true
		})
		return finds
	}

	var once sync.Once
	var finds [][]arrival // by branch, so that their order does not depend on the goroutines
	var taken atomic.Int64
	err := together(src.searches, func(s *search) error {
		branches := src.branches(s)
		once.Do(func() { finds = make([][]arrival, len(branches)+1) })
		var open []*tube
		for i := int(taken.Add(1)) - 1; i < len(branches); i = int(taken.Add(1)) - 1 {
			for open = append(open, branches[i]); len(open) > 0; {
				t := open[len(open)-1]
				open, finds[i] = open[:len(open)-1], look(finds[i], t)
				if s.branches(t) {
					s.grow(t, fromTx, everything)
					open = appendEach(open, t.children)
				}
			}
			if err := mayContinue(ctx, s.stores[fromTx].tubes.size()); err != nil {
				return err
			}
		}
		return nil
	})
	for i := range src.roots {
		finds[len(finds)-1] = look(finds[len(finds)-1], &src.roots[i])
	}
	src.reaching = make([][]*tube, len(src.links))
	for _, branch := range finds {
		for _, f := range branch {
			src.reaching[f.link] = append(src.reaching[f.link], f.tube)
		}
	}
	return err
}

func (src *source) litAreasBy(s *search) []litArea {
	src.lit.Do(func() { src.litAreas = s.appendLitAreas(nil, appendEach(nil, src.roots)) })
	return src.litAreas
}
