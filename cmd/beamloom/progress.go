package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"beamloom/schema"
)

const plainLineInterval = 5 * time.Second

// screen is shared by the jobs that run at once. While any has a bar, the display takes log lines and prints them above.
var screen struct {
	sync.Mutex
	display *mpb.Progress
	bars    int
}

func printLine(out io.Writer, line string) {
	screen.Lock()
	defer screen.Unlock()
	if screen.display != nil {
		out = screen.display
	}
	fmt.Fprintln(out, line)
}

// meter shows one job's progress: a bar on a terminal, and a line every few seconds elsewhere.
type meter struct {
	title, unit string
	out         io.Writer

	mutex                      sync.Mutex
	started, printed, reported time.Time
	doneAtStart, done, total   int

	bar *mpb.Bar
}

// startProgress returns the callback for a job, such as ("generating", "episodes"), and the function to call when
// the job is over. Nothing shows before the first report.
func startProgress(command *cobra.Command, title, unit string) (progress schema.Progress, finish func()) {
	m := &meter{title: title, unit: unit, out: command.ErrOrStderr()}
	return m.report, sync.OnceFunc(m.finish)
}

// startSlowProgress is startProgress for a job that stays quiet if it takes under a second.
func startSlowProgress(command *cobra.Command, title, unit string) (progress schema.Progress, finish func()) {
	report, finish := startProgress(command, title, unit)
	started := time.Now()
	return func(done, total int) {
		if time.Since(started) > time.Second {
			report(done, total)
		}
	}, finish
}

func (m *meter) report(done, total int) {
	m.mutex.Lock()
	now := time.Now()
	if m.started.IsZero() {
		m.started, m.printed, m.doneAtStart = now, now, done
	}
	if file, ok := m.out.(*os.File); ok && m.bar == nil && done < total && term.IsTerminal(int(file.Fd())) {
		m.startBar()
	}
	m.reported = now
	m.done, m.total = max(m.done, done), total
	if m.bar == nil && done < total && now.Sub(m.printed) >= plainLineInterval { // finish prints the last line
		m.printed = now
		printLine(m.out, m.title+": "+m.describe())
	}
	bar, done := m.bar, m.done
	m.mutex.Unlock() // the bar takes the mutex to draw itself
	if bar != nil {
		bar.SetTotal(int64(total), false)
		bar.SetCurrent(int64(done))
	}
}

func (m *meter) startBar() {
	screen.Lock()
	defer screen.Unlock()
	screen.bars++
	if screen.display == nil {
		screen.display = mpb.New(mpb.WithOutput(m.out), mpb.WithWidth(30))
	}
	m.bar = screen.display.AddBar(0,
		mpb.PrependDecorators(decor.Name(m.title)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string {
			m.mutex.Lock()
			defer m.mutex.Unlock()
			return m.describe()
		})))
}

func (m *meter) finish() {
	switch {
	case m.bar != nil:
		m.bar.Abort(false) // leaves the bar on the screen as it stands
		screen.Lock()
		defer screen.Unlock()
		screen.bars--
		if screen.bars == 0 {
			screen.display.Wait()
			screen.display = nil
		}
	case m.done > m.doneAtStart:
		printLine(m.out, m.title+": "+m.describe())
	}
}

func (m *meter) describe() string {
	text := fmt.Sprintf("%d/%d %s", m.done, m.total, m.unit)
	elapsed := time.Since(m.started)
	if m.done >= m.total {
		elapsed = m.reported.Sub(m.started) // since a finished bar is drawn again beside others
	}
	if m.done == m.doneAtStart || elapsed <= 0 {
		return text
	}
	perSecond := float64(m.done-m.doneAtStart) / elapsed.Seconds()
	if m.done >= m.total {
		return fmt.Sprintf("%s, %.2f/s, took %v", text, perSecond, elapsed.Round(10*time.Millisecond))
	}
	left := time.Duration(float64(m.total-m.done) / perSecond * float64(time.Second))
	return fmt.Sprintf("%s, %.2f/s, %v left", text, perSecond, left.Round(time.Second))
}
