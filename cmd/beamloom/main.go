// Beamloom makes paired camera, LIDAR and mmWave channel datasets, and trains and scores beam selection on them.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"beamloom/adapters/registry"
)

// garbageAllowanceBytes is added to the heap that the collector sees. The block is never touched, so it takes no real
// memory, but a small heap is collected far less often. Unlike a memory limit, it cannot starve a large scene.
const garbageAllowanceBytes = 160 << 20

// garbagePercent is how far the heap may outgrow what it holds. A large heap is mostly plain numbers, and cheap to collect.
const garbagePercent = 60

func main() {
	registry.ServeIfLaunched()
	debug.SetGCPercent(garbagePercent)
	allowance := make([]byte, garbageAllowanceBytes)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	status := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(allowance)
	os.Exit(status)
}
