package web

// PageCookie returns the full name of a cookie that the pages set, and whether it is Secure, by the same rules as the
// session's cookie.
func (e *Edge) PageCookie(name string) (fullName string, secure bool) {
	return e.cookieName(name), e.secure()
}
