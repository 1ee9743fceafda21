package pages

import "net/http"

// Look returns the stylesheet and the icon by file name, for the console to share.
func Look() map[string]http.Handler {
	return map[string]http.Handler{
		"latch.css": asset("text/css; charset=utf-8", stylesheet),
		"icon.svg":  asset("image/svg+xml", icon),
	}
}

// Asset serves a file as the pages serve their own.
func Asset(contentType string, content []byte) http.Handler { return asset(contentType, content) }
