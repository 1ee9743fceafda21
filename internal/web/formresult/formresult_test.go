package formresult

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pglatch/pglatch/internal/test/check"
)

func newCookies() Cookies[string] {
	return Cookies[string]{Keys: RandomKeys(), Prefix: "form_", Path: "/", Lifetime: time.Minute, MaxBytes: 200}
}

// after returns a request with the cookies of a reply.
func after(reply http.Header) *http.Request {
	r := &http.Request{Header: http.Header{}}
	for _, cookie := range (&http.Response{Header: reply}).Cookies() {
		r.AddCookie(cookie)
	}
	return r
}

func TestAResultOpensOnlyWithItsIDScopeAndKeysWhileItLasts(t *testing.T) {
	cookies, reply := newCookies(), http.Header{}
	expired := cookies
	expired.Lifetime = -time.Minute
	cookies.Put(reply, "a", "page", "saved")
	expired.Put(reply, "old", "page", "saved")
	check.Equal(t, "a large result fits", cookies.Put(reply, "large", "page", strings.Repeat("x", 200)), false)
	r := after(reply)
	r.AddCookie(&http.Cookie{Name: "form_renamed", Value: r.Cookies()[0].Value})
	r.AddCookie(&http.Cookie{Name: "form_short", Value: "AA"})

	get := func(c Cookies[string], id, scope string) string {
		result, _ := c.Get(r, id, scope)
		return result
	}
	check.Equal(t, "the result", get(cookies, "a", "page"), "saved")
	check.Equal(t, "in another scope", get(cookies, "a", "other"), "")
	check.Equal(t, "with other keys", get(newCookies(), "a", "page"), "")
	for _, id := range []string{"old", "large", "renamed", "short", ""} {
		check.Equal(t, id, get(cookies, id, "page"), "")
	}
}

func TestTakeAndDropOldDeleteTheRightCookies(t *testing.T) {
	cookies, first, second := newCookies(), http.Header{}, http.Header{}
	ids := []string{"named", NewID(), NewID(), NewID(), "once"}
	for _, id := range ids {
		cookies.Put(first, id, "", id)
	}
	taken, _ := cookies.Take(second, after(first), "once", "")
	check.Equal(t, "what is taken", taken, "once")
	cookies.Drop(second, after(first), "absent")
	cookies.DropOld(second, after(first), 1, ids[3])
	var deleted []string
	for _, cookie := range (&http.Response{Header: second}).Cookies() {
		check.Equal(t, "its age", cookie.MaxAge, -1)
		deleted = append(deleted, strings.TrimPrefix(cookie.Name, "form_"))
	}
	check.Equal(t, "deleted", strings.Join(deleted, " "), "once "+ids[3]+" "+ids[1])
}
