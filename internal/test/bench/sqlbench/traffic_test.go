package sqlbench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"
)

// The simulation's assumptions. They are not drawn from a real site.
//
// Honest people sign in most often at noon, each from an address of their own, and all start with a known device.
// Whoever meets a siege gets the mail and follows its link at once. The attacker does not retry a refused guess, and
// has no pass, device or mailbox. attacksAfter describes each attack.
const (
	day = 24 * time.Hour

	daysBetweenSignIns = 7
	newBrowserShare    = 0.10
	typoShare          = 0.10
	forgottenShare     = 0.02
	triesBeforeReset   = 3

	requestsFromABot = 4
)

var people = sized(10_000, 200)

// visit is one honest sign-in with its retries, or one attacker's guess.
type visit struct {
	at      time.Duration // Since the simulation began.
	person  int           // Numbers from people on have no account.
	address netip.Addr
	// passwords says of each password typed whether it is right.
	passwords          []bool
	honest, newBrowser bool
}

func loginOf(person int) string { return fmt.Sprintf("person%d@example.com", person) }

func addressOf(network byte, n int) netip.Addr {
	return netip.AddrFrom4([4]byte{network, byte(n >> 16), byte(n >> 8), byte(n)})
}

func signInOf(person int, at time.Duration) visit {
	return visit{at: at, person: person, address: addressOf(100, person), honest: true}
}

// period is a stretch of simulated time.
type period struct{ start, length time.Duration }

// signIns returns the honest traffic of a period. Each day has its own seed, so periods that overlap agree.
func (p period) signIns() []visit {
	var visits []visit
	for midnight := p.start.Truncate(day); midnight < p.start+p.length; midnight += day {
		random := rand.New(rand.NewPCG(1, uint64(midnight/day)))
		for range people / daysBetweenSignIns {
			// The mean of two even draws rises from midnight to noon, where it is twice the day's average.
			timeOfDay := time.Duration((random.Float64() + random.Float64()) / 2 * float64(day))
			v := signInOf(random.IntN(people), midnight+timeOfDay)
			v.newBrowser = random.Float64() < newBrowserShare
			forgotten := random.Float64() < forgottenShare
			for len(v.passwords) < triesBeforeReset && !slices.Contains(v.passwords, true) {
				v.passwords = append(v.passwords, !forgotten && random.Float64() >= typoShare)
			}
			if v.at >= p.start && v.at < p.start+p.length {
				visits = append(visits, v)
			}
		}
	}
	return inOrder(visits)
}

// guess is a password that an attacker has for a login.
type guess struct {
	person int
	right  bool
}

// attack spreads the guesses evenly over the period, and over bots that take turns.
func (p period) attack(guesses []guess) []visit {
	visits := make([]visit, len(guesses))
	bots := max(1, len(guesses)/requestsFromABot)
	for i, g := range guesses {
		at := p.start + p.length/time.Duration(len(guesses))*time.Duration(i)
		visits[i] = visit{at: at, person: g.person, address: addressOf(10, i%bots), passwords: []bool{g.right}}
	}
	return visits
}

func inOrder(lists ...[]visit) []visit {
	visits := slices.Concat(lists...)
	slices.SortStableFunc(visits, func(a, b visit) int { return cmp.Compare(a.at, b.at) })
	return visits
}

// dictionary is aimed at one person, whose password is halfway down it.
func dictionary(person int) []guess {
	guesses := slices.Repeat([]guess{{person: person}}, sized(1000, 60))
	guesses[len(guesses)/2].right = true
	return guesses
}

// shuffledList has one guess at each of so many logins, starting with those that have accounts. Some of those are right.
func shuffledList(seed uint64, logins, right int) []guess {
	guesses := make([]guess, logins)
	for person := range guesses {
		guesses[person] = guess{person, person < right}
	}
	rand.New(rand.NewPCG(2, seed)).Shuffle(logins, func(i, j int) { guesses[i], guesses[j] = guesses[j], guesses[i] })
	return guesses
}

// spray tries everyone with a password that 1 in 100 use.
func spray() []guess { return shuffledList(1, people, people/100) }

// stolenList is another site's leak. A tenth of its logins have accounts here, and 1 in 50 of those reused the password.
func stolenList() []guess { return shuffledList(2, 10*people, people/50) }
