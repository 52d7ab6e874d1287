package exchange

import (
	"runtime"
)

// mostWorkers bounds the memory on a large machine, where the disk is the limit anyway.
const mostWorkers = 6

// MemoryLimitBytes is a limit for the garbage collector under which imports and exports run at full speed. It keeps a
// process under 1 GB, where garbage would otherwise add much to what is in use.
const MemoryLimitBytes = 760 << 20

func workers() int { return min(runtime.GOMAXPROCS(0), mostWorkers) }
