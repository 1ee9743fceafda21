package mail

import (
	"net/netip"
	"slices"
	"time"

	"github.com/mileusna/useragent"
)

// The only words that a mail uses for a browser. An intruder writes the User-Agent, and the parser passes on names
// that it does not know, so any other could put the intruder's words or link in a mail that the owner trusts.
var (
	browsers = []string{
		useragent.Chrome, useragent.Edge, useragent.Firefox, useragent.InternetExplorer, useragent.Opera,
		useragent.Safari, useragent.SamsungBrowser, useragent.Vivaldi,
	}
	systems = []string{
		useragent.Android, useragent.ChromeOS, useragent.FreeBSD, useragent.IOS, useragent.Linux, useragent.MacOS,
		useragent.Windows,
	}
)

// SignIn is one sign-in from a new browser. Its tags are the keys that the queue stores.
type SignIn struct {
	At        time.Time  `json:"at"`
	Address   netip.Addr `json:"address"`
	UserAgent string     `json:"user_agent"`
}

// Browser names the browser and its system, such as "Firefox on Windows".
func (s SignIn) Browser() string {
	agent := useragent.Parse(s.UserAgent)
	name := "An unknown browser or program"
	if slices.Contains(browsers, agent.Name) {
		name = agent.Name
	}
	if slices.Contains(systems, agent.OS) {
		name += " on " + agent.OS
	}
	return name
}
