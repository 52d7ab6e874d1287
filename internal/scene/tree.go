package scene

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

const (
	treeWidth = 8
	// paddingM keeps float32 tests on the safe side, and covers FlatM.
	paddingM = 2e-3
)

// tree is a bounding volume hierarchy. Node 0 is the root.
type tree []treeNode

// treeNode holds its children's boxes by axis, so that vector instructions test all at once.
type treeNode struct {
	centreM, halfSizeM [3][treeWidth]float32
	// child is a node's number, or the complement of an item's id.
	child [treeWidth]int32
	count int32
}

func (n *treeNode) setBox(lane int, box Bounds) {
	set := func(axis int, lowM, highM float64) {
		centreM, sizeM := (lowM+highM)/2, highM-lowM
		n.centreM[axis][lane], n.halfSizeM[axis][lane] = float32(centreM), float32(sizeM/2+paddingM+1e-6*(sizeM+math.Abs(centreM)))
	}
	set(0, box.LowM.X, box.HighM.X)
	set(1, box.LowM.Y, box.HighM.Y)
	set(2, box.LowM.Z, box.HighM.Z)
}

type treeItem struct {
	bounds Bounds
	id     int32
	bin    int32 // in the split at hand
}

// buildTree reorders the items and reuses the storage of an old tree.
func buildTree(storage tree, items []treeItem) tree {
	t := slices.Grow(storage[:0], len(items)/4) // about as many nodes as it will take
	t.addNode(items)
	return t
}

func (t *tree) addNode(items []treeItem) int32 {
	type group struct {
		items  []treeItem
		bounds Bounds
	}
	var storage [treeWidth]group
	groups := storage[:0]
	if len(items) <= treeWidth {
		for i := range items {
			groups = append(groups, group{items[i : i+1], items[i].bounds})
		}
	} else {
		groups = append(groups, group{items: items})
	}
	for len(groups) < min(len(items), treeWidth) {
		// A group that fits one node is left whole while there are larger ones, so that nodes are full.
		widest, widestScore := 0, -1.0
		for i := range groups {
			if score := groups[i].bounds.halfArea(); len(groups[i].items) > treeWidth && score > widestScore {
				widest, widestScore = i, score
			}
		}
		if widestScore < 0 {
			break
		}
		whole := groups[widest].items
		cut, left, right := splitItems(whole)
		groups[widest] = group{whole[:cut], left}
		groups = append(groups, group{whole[cut:], right})
	}

	number := int32(len(*t))
	*t = append(*t, treeNode{})
	node := treeNode{count: int32(len(groups))}
	const manyItems = 20_000
	var branches []tree
	if number == 0 && len(items) > manyItems {
		parts := slices.Clone(groups) // so that storage stays on the stack
		branches = make([]tree, len(parts))
		built := branches
		onAllCores(len(parts), func(_ *struct{}, i int) { built[i] = buildTree(nil, parts[i].items) })
	}
	for i := range groups {
		g := &groups[i]
		switch node.setBox(i, g.bounds); {
		case len(g.items) == 1:
			node.child[i] = ^g.items[0].id
		case branches != nil:
			node.child[i] = t.graft(branches[i])
		default:
			node.child[i] = t.addNode(g.items)
		}
	}
	(*t)[number] = node
	return number
}

// graft appends another tree's nodes, and returns the number of its root.
func (t *tree) graft(branch tree) int32 {
	root := int32(len(*t))
	for n := range branch {
		for lane, child := range branch[n].child[:branch[n].count] {
			if child >= 0 {
				branch[n].child[lane] += root
			}
		}
	}
	*t = append(*t, branch...)
	return root
}

// splitItems partitions by the binned surface area heuristic (Wald 2007) along the axis where the centres spread most.
func splitItems(items []treeItem) (cut int, left, right Bounds) {
	const bins = 12
	centres := NoBounds()
	for i := range items {
		centres.Include(items[i].bounds.centre())
	}
	spread := centres.HighM.Sub(centres.LowM)
	axis := vec{X: 1}
	if spread.Y > spread.X {
		axis = vec{Y: 1}
	}
	if spread.Z > spread.Dot(axis) {
		axis = vec{Z: 1}
	}
	low, scale := centres.LowM.Dot(axis), (bins-0.001)/(spread.Dot(axis)+1e-30)

	var counts [bins]int
	var boxes, above [bins]Bounds
	for bin := range boxes {
		boxes[bin] = NoBounds()
	}
	for i := range items {
		bin := int32((items[i].bounds.centre().Dot(axis) - low) * scale)
		items[i].bin = bin
		counts[bin]++
		boxes[bin].Merge(&items[i].bounds)
	}
	above[bins-1] = boxes[bins-1]
	for bin := bins - 2; bin > 0; bin-- {
		above[bin] = above[bin+1]
		above[bin].Merge(&boxes[bin])
	}
	below, count, bestCost, firstRight := NoBounds(), 0, math.Inf(1), 0
	for bin := 1; bin < bins; bin++ {
		below.Merge(&boxes[bin-1])
		count += counts[bin-1]
		cost := below.halfArea()*float64(count) + above[bin].halfArea()*float64(len(items)-count)
		if count > 0 && count < len(items) && cost < bestCost {
			bestCost, firstRight, left, right = cost, bin, below, above[bin]
		}
	}
	if firstRight == 0 { // all centres coincide
		return len(items) / 2, boxes[0], boxes[0]
	}
	for i := range items {
		if int(items[i].bin) < firstRight {
			items[i], items[cut] = items[cut], items[i]
			cut++
		}
	}
	return cut, left, right
}

// along calls visit for each item whose box the segment meets, until visit returns false. It reports whether it
// reached the end.
func (t tree) along(fromM, toM vec, visit func(id int32) bool) bool {
	probe := probeOf(fromM, toM)
	return t.search(probe.meets, visit)
}

// search descends into the boxes that meets selects.
func (t tree) search(meets func(*treeNode) uint8, visit func(id int32) bool) bool {
	var storage [64]int32
	for open := append(storage[:0], 0); len(open) > 0; {
		node := &t[open[len(open)-1]]
		open = open[:len(open)-1]
		for met := meets(node); met != 0; met &= met - 1 {
			if child := node.child[bits.TrailingZeros8(met)%treeWidth]; child >= 0 {
				open = append(open, child)
			} else if !visit(^child) {
				return false
			}
		}
	}
	return true
}

// lanes yields the numbers of the bits that are set.
func lanes(met uint8) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; met != 0 && yield(bits.TrailingZeros8(met)%treeWidth); met &= met - 1 {
		}
	}
}
