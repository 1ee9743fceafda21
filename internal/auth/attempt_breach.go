package auth

import (
	"context"
	"errors"
	"time"
)

// errUnchecked means that a right password goes no further, because the breach source did not answer.
var errUnchecked = errors.New("the password could not be checked for breaches")

// A breachCheck says whether an attempt's password is looked up, and what an outage of the source does to it.
type breachCheck int

const (
	noBreachCheck breachCheck = iota
	// With neededBreachCheck, an outage turns every failure into 503, since a right password would get that too.
	neededBreachCheck
	// With optionalBreachCheck, a right password goes on during an outage.
	optionalBreachCheck
)

// A breachLookup runs beside the hash, for right and wrong passwords alike. If only a right one were looked up, the
// time or the status of its refusal would confirm it.
type breachLookup struct {
	done chan struct{}
	// The rest may be read once done is closed.
	breached, failed bool
	took             time.Duration
}

func (a *attempt) startBreachLookup(ctx context.Context, typed string) {
	if a.breachCheck == noBreachCheck {
		return
	}
	lookup := &breachLookup{done: make(chan struct{})}
	a.lookup = lookup
	go func() {
		defer close(lookup.done)
		ctx, cancel := stepContext(ctx, stepTimeout)
		defer cancel()
		started := time.Now()
		breached, err := a.Passwords.Breaches.Breached(ctx, typed)
		lookup.breached, lookup.failed, lookup.took = breached, err != nil, time.Since(started)
		if err != nil {
			a.Log.Error("the breach check is unavailable", "error", err)
		}
	}()
}

// awaitBreachLookup returns the finished look-up, or an empty one if the attempt has none.
func (a *attempt) awaitBreachLookup() breachLookup {
	if a.lookup == nil {
		return breachLookup{}
	}
	<-a.lookup.done
	return *a.lookup
}

// checkBreaches follows a password that was right. If it is breached, the owner is mailed and the attempt fails.
// checked is false if the look-up was unavailable.
func (a *attempt) checkBreaches(ctx context.Context) (checked bool, err error) {
	if lookup := a.awaitBreachLookup(); lookup.failed || !lookup.breached {
		return a.lookup != nil && !lookup.failed, nil
	}
	// The answer must be the usual refusal even if this fails, or it would confirm the password.
	if err := a.queries(a.visit).ReportBreachedPassword(ctx, *a.claim.Attempt); err != nil {
		a.Log.Error("the owner of a breached password could not be mailed", "error", err)
	}
	return true, errBreached
}
