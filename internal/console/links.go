package console

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"
)

const browserCookie = "latch_console"

type digest = [sha256.Size]byte

// links admits one browser for each link. A link is a random path, under which that browser then sees every page.
//
// Opening a link gives the browser a random cookie and a button, and changes nothing here, so a preview cannot spend it.
// The button ties the link to the cookie. The cookie comes first because on a second click a browser drops the first
// reply, with any cookie in it.
//
// Browsers send a host's cookies to all of its ports. This one is kept to the link's path, which other programs on
// the machine do not know, so neither they nor the sign-in server ever receive it.
type links struct {
	base     string
	announce func(link string)

	mutex sync.Mutex
	// browsers has the cookie that each link is tied to, or nil. Only digests are compared, so timing reveals nothing.
	browsers map[digest]*digest
	// spare is the one link that is not yet tied, if any.
	spare string
}

func newLinks(base string, announce func(string)) (l *links, first string) {
	l = &links{base: base, announce: announce, browsers: map[digest]*digest{}}
	return l, l.add()
}

func (l *links) add() string {
	token := rand.Text()
	l.browsers[sha256.Sum256([]byte(token))] = nil
	l.spare = l.base + token + "/"
	return l.spare
}

type standing int

const (
	unknownLink standing = iota
	unusedLink
	justTied
	tiedToThisBrowser
	tiedToAnother
)

// present says how a link stands for the browser with this cookie, after it pressed the button or did not.
func (l *links) present(token, cookie string, pressed bool) standing {
	link, browser := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(cookie))
	l.mutex.Lock()
	defer l.mutex.Unlock()
	switch tied, known := l.browsers[link]; {
	case !known:
		return unknownLink
	case tied == nil && pressed && cookie != "":
		l.browsers[link], l.spare = &browser, ""
		return justTied
	case tied == nil:
		return unusedLink
	case *tied == browser:
		return tiedToThisBrowser
	}
	return tiedToAnother
}

// offerSpare shows the operator a new link, unless the last one shown is still unused.
func (l *links) offerSpare() {
	link := ""
	l.mutex.Lock()
	if l.spare == "" {
		link = l.add()
	}
	l.mutex.Unlock()
	if link != "" {
		l.announce(link)
	}
}

// admit returns the name of the page asked for if this browser may see it, and otherwise answers the request.
func (l *links) admit(w http.ResponseWriter, r *http.Request) (name string, admitted bool) {
	token, name, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	cookie := ""
	// The cookie with the longest path comes first, so one that another port has set for "/" does not displace it.
	if sent, err := r.Cookie(browserCookie); err == nil {
		cookie = sent.Value
	}
	pressed := r.Method == http.MethodPost && name == "enter"

	switch state := l.present(token, cookie, pressed); {
	case state == unknownLink:
		showMessage(w, http.StatusForbidden, message{Title: "Use the printed link",
			Text: "The console prints a link each time it starts. Links from before that do not work."})
	case !hasSlash:
		redirect(w, token+"/")
	case state == unusedLink:
		http.SetCookie(w, &http.Cookie{Name: browserCookie, Value: rand.Text(), Path: "/" + token + "/",
			HttpOnly: true, SameSite: http.SameSiteLaxMode})
		showMessage(w, http.StatusOK, message{Title: "Open the console", Button: "Open the console",
			Text: "This link admits one browser, which must accept cookies, until the console stops."})
	case state == tiedToAnother:
		l.refuseUsed(w, name, pressed)
	case name == "enter":
		redirect(w, "./")
	default:
		return name, true
	}
	return "", false
}

func (l *links) refuseUsed(w http.ResponseWriter, name string, pressed bool) {
	used := message{Title: "This link has been used", Text: "It has admitted another browser. If that was not yours, restart the console."}
	switch {
	case pressed:
		if l.announce != nil {
			l.offerSpare()
		}
		redirect(w, "enter") // A reload must not print another.
		return
	case l.announce == nil:
		used.Text = "It has admitted another browser. Restart the console for a new one."
	case name == "enter":
		used.Text = "A new link is in the terminal where the console runs."
	default:
		used.Button = "Print a new link"
	}
	showMessage(w, http.StatusForbidden, used)
}
