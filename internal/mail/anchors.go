package mail

import "regexp"

// A span is a piece of a paragraph: words, and then the address that follows them, if one does.
type span struct{ Words, URL string }

// Spans splits a paragraph at each of the site's own addresses. No other is made a link, whoever wrote it.
func (p page) Spans(paragraph string) []span {
	var spans []span
	from := 0
	for _, at := range p.ownURL.FindAllStringIndex(paragraph, -1) {
		spans = append(spans, span{paragraph[from:at[0]], paragraph[at[0]:at[1]]})
		from = at[1]
	}
	return append(spans, span{Words: paragraph[from:]})
}

// ownURLs matches the origin and any path after it, but not the punctuation of a sentence.
func ownURLs(origin string) *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(origin) + `(/[\w-]+)*`)
}
