package pages

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pglatch/pglatch/internal/web/once"
)

// A notice is asked for with ?notice=KEY. It is moved from the address to a cookie, which the page deletes as it shows
// the notice, so neither reload nor Back brings it back.

const (
	noticeParameter = "notice"
	noticeLifetime  = 30 * time.Second
)

// notices are chosen by key, so that no link can put words on a page.
var notices = merged(signInNotices, accountNotices, emailNotices)

// noticeCookie is named after the address, so that no other page takes the notice.
func noticeCookie(address *url.URL) string {
	return fmt.Sprintf("latch_notice_%.5x", once.Key(address.Path, address.Query().Encode()))
}

// moveNoticeToCookie acts on c.next, if that is a path with a known notice, and reports whether it did.
func (c *call) moveNoticeToCookie() bool {
	address, err := url.Parse(c.next)
	if err != nil || address.Host != "" {
		return false
	}
	key := address.Query().Get(noticeParameter)
	if notices[key] == "" {
		return false
	}
	address.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		parameter, _ := url.ParseQuery(pair) // A malformed pair is no notice.
		return parameter.Has(noticeParameter)
	}), "&")
	c.next = address.String()
	c.setCookie(noticeCookie(address), key, noticeLifetime)
	return true
}

// takeNotice puts this address's notice back in the input, and deletes its cookie.
func (s *site) takeNotice(c *call) {
	name := noticeCookie(c.URL)
	if key := s.edge.Cookie(c.Request.Request, name); key != "" {
		c.input.Set(noticeParameter, key)
		c.setCookie(name, "", 0)
	}
}
