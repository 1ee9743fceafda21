package auth

import (
	"crypto/subtle"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/pglatch/pglatch/internal/auth/admission"
	"github.com/pglatch/pglatch/internal/keyring"
)

// The device cookie is "token~tag" for each account that has signed in on this browser, newest first, joined by dots.
//
// Only PostgreSQL can say whether a token is valid, but a request queues before the database is asked.
// The tag is this server's signature of the token and its email. It lets the request join the known devices' queue, and
// grants nothing else.
type (
	devices []device
	device  struct{ token, tag string }
)

const (
	accountsPerBrowser = 20
	deviceTagPurpose   = "device cookie"
)

func parseDevices(cookie string) devices {
	var parsed devices
	for entry := range strings.SplitSeq(cookie, ".") {
		token, tag, _ := strings.Cut(entry, "~")
		if token != "" && len(entry) <= 100 && len(parsed) < accountsPerBrowser {
			parsed = append(parsed, device{token, tag})
		}
	}
	return parsed
}

func (ds devices) tokens() []string {
	tokens := make([]string, len(ds))
	for i, d := range ds {
		tokens[i] = d.token
	}
	return tokens
}

// client says how a request about this email queues: as a known client, if the cookie has a tag for it. Its login is then
// the text that the tag signs, and not the coarser queueKey, so that the owner of a similar email cannot use its share.
func (ds devices) client(keys *keyring.Ring, email string) admission.Client {
	if len(ds) > 0 {
		for _, login := range likelyStored(email) {
			if ds.tokenFor(keys, login) != "" {
				return admission.Client{Known: true, Login: login}
			}
		}
	}
	return admission.Client{Login: queueKey(email)}
}

// tokenFor returns the token that is tagged for a roughly folded email, or "".
func (ds devices) tokenFor(keys *keyring.Ring, login string) string {
	if i := slices.IndexFunc(ds, func(d device) bool { return d.isFor(keys, login) }); i >= 0 {
		return ds[i].token
	}
	return ""
}

func (d device) isFor(keys *keyring.Ring, login string) bool {
	tag, err := base64.RawURLEncoding.DecodeString(d.tag)
	return err == nil && keys.Verify(deviceTagPurpose, tagged(d.token, login), tag)
}

func tagged(token, login string) []byte { return []byte(token + "~" + login) }

// rememberDevice puts this email's token first in the cookie, in place of any older one. A nil token changes nothing.
func (s *Service) rememberDevice(visit *Visit, email string, token *string) {
	if token == nil {
		return
	}
	login := roughlyFolded(email)
	entries := []string{*token + "~" + base64.RawURLEncoding.EncodeToString(s.Keys.Sign(deviceTagPurpose, tagged(*token, login)))}
	for _, d := range parseDevices(visit.DeviceCookie) {
		same := subtle.ConstantTimeCompare([]byte(d.token), []byte(*token)) == 1
		if !same && !d.isFor(s.Keys, login) && len(entries) < accountsPerBrowser {
			entries = append(entries, d.token+"~"+d.tag)
		}
	}
	visit.DeviceCookie = strings.Join(entries, ".")
}

func (v *Visit) deviceTokens() []string { return parseDevices(v.DeviceCookie).tokens() }
