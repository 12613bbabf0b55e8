package server

import "time"

const (
	// A burst is burstCalls calls within burstWindow. One change to one hostname makes fewer.
	burstCalls  = 24
	burstWindow = 2 * time.Second
	// lull without a call ends a burst: what is left waits for the held answers.
	lull = 500 * time.Millisecond
)

// recent is a ring of the times at which the latest calls of some sort ended.
type recent struct {
	ended  [burstCalls]time.Time
	oldest int
}

func (r *recent) note() {
	r.ended[r.oldest] = time.Now()
	r.oldest = (r.oldest + 1) % burstCalls
}

// dense reports whether the calls come fast enough to be a burst.
func (r *recent) dense() bool { return time.Since(r.ended[r.oldest]) < burstWindow }

// paused reports whether there has been a lull since the latest call.
func (r *recent) paused() bool {
	return time.Since(r.ended[(r.oldest+burstCalls-1)%burstCalls]) >= lull
}
