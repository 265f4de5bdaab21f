// Package viewer is the page that shows a level in a browser, and the data that only it needs.
//
// The page is the plain ES modules in app/, which are embedded. It starts from a [World], which lists the versions of
// all tiles, and fetches those near the camera. [Sources] supplies what a store lacks: the level itself.
//
// Positions are in the internal Y-up frame, and tiles have their internal coordinates, unless a comment says otherwise.
// The page turns what it shows to users into the manifest's frame.
package viewer

import (
	"embed"
	"net/http"
	"path"
	"strings"
)

//go:embed app
var app embed.FS

// Root is the path of the page. Its files are in app/ below that.
const Root = "/viewer/"

// policy lets the page run its own files, talk to its own server, and do nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// contentTypes are fixed, since Windows' registry can give a script a type that browsers refuse.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// fileAt returns the embedded file that a URL's path names, or nil.
func fileAt(urlPath string) (content []byte, contentType string) {
	name, below := strings.CutPrefix(urlPath, Root)
	if !below {
		return nil, ""
	}
	if name == "" {
		name = "app/index.html"
	}
	content, _ = app.ReadFile(name) // a missing file has no content
	return content, contentTypes[path.Ext(name)]
}

// IsPage reports whether a path names the page or one of its files, which hold nothing of any level.
func IsPage(urlPath string) bool {
	content, _ := fileAt(urlPath)
	return content != nil
}

// ServePage answers a request for the page or one of its files.
func ServePage(w http.ResponseWriter, r *http.Request) {
	content, contentType := fileAt(r.URL.Path)
	if content == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Security-Policy", policy)
	// Under "no-referrer" a browser may post with the Origin "null", which the server refuses.
	w.Header().Set("Referrer-Policy", "same-origin")
	_, _ = w.Write(content) // the client has gone
}
