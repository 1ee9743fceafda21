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
// Honest people sign in most often at noon. Each has a browser at home, at an address of its own; one at work, at the
// office's address; and a phone, whose address is never the same. Whoever is mailed a code enters it at once. Nobody
// changes a password because a mail says that it is known. The attacker has no pass or device, and does not retry a
// refused guess. attacks describes each attack.
const (
	day   = 24 * time.Hour
	month = 30 * day

	dormantShare     = 0.30 // These accounts never sign in.
	typoShare        = 0.10
	forgottenShare   = 0.02
	triesBeforeReset = 3

	requestsFromABot = 4
)

var people = sized(1000, 200)

// habits are the assumptions that BenchmarkShareAsked varies.
type habits struct {
	people, daysBetweenSignIns, officeSize int
	// The rest of the sign-ins are from home.
	workShare, phoneShare float64
	// newBrowserShare of sign-ins come without a cookie, and replace the browser of that place.
	newBrowserShare float64
}

var usual = habits{people: people, daysBetweenSignIns: 7, officeSize: 50, workShare: 0.2, phoneShare: 0.3, newBrowserShare: 0.1}

type place int

const (
	home place = iota
	work
	phone
)

// visit is one honest sign-in with its retries, or one attacker's guess.
type visit struct {
	at      time.Duration // Since the simulation began.
	person  int           // Numbers from people on have no account.
	place   place
	address netip.Addr
	// passwords says of each password typed whether it is right.
	passwords          []bool
	honest, newBrowser bool
	readsMail          bool // The attacker holds this person's mailbox.
}

func (v visit) isRightGuess() bool { return !v.honest && v.passwords[0] }

func loginOf(person int) string { return fmt.Sprintf("person%d@example.com", person) }

func addressOf(network byte, n int) netip.Addr {
	return netip.AddrFrom4([4]byte{network, byte(n >> 16), byte(n >> 8), byte(n)})
}

func homeOf(person int) netip.Addr { return addressOf(100, person) }

// isAmong picks about a share of people, the same ones for the same seed.
func isAmong(person int, seed uint64, share float64) bool {
	return rand.New(rand.NewPCG(seed, uint64(person))).Float64() < share
}

// period is a stretch of simulated time.
type period struct{ start, length time.Duration }

func (p period) holds(at time.Duration) bool { return at >= p.start && at < p.start+p.length }

// signIns returns the honest traffic of a period. Each day has its own seed, so periods that overlap agree.
func (p period) signIns(h habits) []visit {
	var visits []visit
	for midnight := p.start.Truncate(day); midnight < p.start+p.length; midnight += day {
		random := rand.New(rand.NewPCG(1, uint64(midnight/day)))
		for range h.people / h.daysBetweenSignIns {
			// The mean of two even draws rises from midnight to noon, where it is twice the day's average.
			timeOfDay := time.Duration((random.Float64() + random.Float64()) / 2 * float64(day))
			v := visit{at: midnight + timeOfDay, person: random.IntN(h.people), honest: true}
			switch where, carrier := random.Float64(), random.IntN(1<<24); {
			case where < h.workShare:
				v.place, v.address = work, addressOf(101, v.person/h.officeSize)
			case where < h.workShare+h.phoneShare:
				v.place, v.address = phone, addressOf(102, carrier)
			default:
				v.place, v.address = home, homeOf(v.person)
			}
			v.newBrowser = random.Float64() < h.newBrowserShare
			forgotten := random.Float64() < forgottenShare
			for len(v.passwords) < triesBeforeReset && !slices.Contains(v.passwords, true) {
				v.passwords = append(v.passwords, !forgotten && random.Float64() >= typoShare)
			}
			if p.holds(v.at) && !isAmong(v.person, 3, dormantShare) {
				visits = append(visits, v)
			}
		}
	}
	return inOrder(visits)
}

// around keeps the visits that share a login or an address with a chosen one. To a defence that counts only by login or
// by address, the rest make no difference, and playing them would take many minutes.
func around(visits []visit, chosen func(visit) bool) []visit {
	logins, addresses := map[int]bool{}, map[netip.Addr]bool{}
	for _, v := range visits {
		if chosen(v) {
			logins[v.person], addresses[v.address] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(visits), func(v visit) bool { return !logins[v.person] && !addresses[v.address] })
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

// slowSpray tries everyone with four passwords, one after another. Each is used by a different 1 in 100.
func slowSpray() (guesses []guess) {
	for password := range 4 {
		for _, g := range spray() {
			guesses = append(guesses, guess{(g.person + password*people/100) % people, g.right})
		}
	}
	return guesses
}

// stolenList is another site's leak. A tenth of its logins have accounts here, and 1 in 50 of those reused the password.
func stolenList() []guess { return shuffledList(2, 10*people, people/50) }
