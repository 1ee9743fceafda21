package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed assets
var assetFiles embed.FS

// assetTypes is fixed here, because package mime would take the types from the machine's own tables.
var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp",
}

// assets serves each built-in file, by name.
var assets = func() map[string]http.Handler {
	handlers := map[string]http.Handler{}
	names, _ := fs.Glob(assetFiles, "assets/*") // The pattern is valid, and embedded files can always be read.
	for _, name := range names {
		content, _ := assetFiles.ReadFile(name)
		handlers[path.Base(name)] = Asset(assetTypes[path.Ext(name)], content)
	}
	return handlers
}()

func registerAssets(mux *http.ServeMux, brand Brand) {
	for name, handler := range assets {
		mux.Handle("GET /assets/"+name, handler)
	}
	if brand.Logo != nil {
		mux.Handle("GET /assets/logo", brand.Logo)
	}
	if brand.Stylesheet != nil {
		mux.Handle("GET /assets/site.css", brand.Stylesheet)
	}
}

// Look returns the files that the console shares with the pages, by name.
func Look() map[string]http.Handler {
	return map[string]http.Handler{"latch.css": assets["latch.css"], "icon.svg": assets["icon.svg"], "forms.js": assets["forms.js"]}
}

// Asset serves a file that is revalidated on each use, so an upgrade never pairs a new page with an old script.
func Asset(contentType string, content []byte) http.Handler {
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", contentType)
		header.Set("X-Content-Type-Options", "nosniff")
		// An SVG logo that is opened by itself could otherwise run a script with this origin's cookies.
		header.Set("Content-Security-Policy", "script-src 'none'")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})
}
