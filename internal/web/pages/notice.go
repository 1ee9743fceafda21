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

// noticeID depends on the address, so that no other page takes the notice.
func noticeID(address *url.URL) string {
	return fmt.Sprintf("notice_%.5x", once.Key(address.Path, address.Query().Encode()))
}

// moveNoticeToCookie returns target without its notice. It leaves alone another site's address, and an unknown notice.
func (s *site) moveNoticeToCookie(c *call, target string) (rest string, moved bool) {
	address, err := url.Parse(target)
	if err != nil || address.Host != "" {
		return target, false
	}
	key := address.Query().Get(noticeParameter)
	if notices[key] == "" {
		return target, false
	}
	address.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		parameter, _ := url.ParseQuery(pair) // A malformed pair is no notice.
		return parameter.Has(noticeParameter)
	}), "&")
	s.noticeKeys.Put(c.cookies, noticeID(address), "", key)
	return address.String(), true
}
