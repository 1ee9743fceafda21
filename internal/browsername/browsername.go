// Package browsername turns a User-Agent into words for a person, such as "Firefox on Windows".
package browsername

import (
	"cmp"
	"slices"

	"github.com/mileusna/useragent"
)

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

// ForPage passes on a name that the parser does not know, so that an owner can tell their own programs' sessions apart.
func ForPage(userAgent string) string {
	agent := useragent.Parse(userAgent)
	return join(cmp.Or(agent.Name, "Unknown browser"), agent.OS)
}

// ForMail uses only the names listed here. An intruder writes the User-Agent, so any other could put the intruder's
// words or link in a mail that the owner trusts.
func ForMail(userAgent string) string {
	agent := useragent.Parse(userAgent)
	return join(cmp.Or(ifListed(agent.Name, browsers), "An unknown browser or program"), ifListed(agent.OS, systems))
}

func ifListed(name string, list []string) string {
	if slices.Contains(list, name) {
		return name
	}
	return ""
}

func join(browser, system string) string {
	if system == "" {
		return browser
	}
	return browser + " on " + system
}
