package convert

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"regexp"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"navwatch/internal/format/scan"
)

var nodeTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<node(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*|/)?>`) })

// prepareCollada finds the name of each node, which assimp's command knows only by its id. A node without an id is given
// one. assimp itself brings COLLADA to metres and Y-up.
func prepareCollada(file *scan.File) (assimpInput, error) {
	text, err := file.Text()
	if err != nil {
		return assimpInput{}, err
	}
	input := assimpInput{names: map[string]string{}}
	input.data = nodeTag().ReplaceAllFunc(text, func(tag []byte) []byte {
		attributes := attributesOf(tag)
		id := attributes["id"]
		if id == "" {
			id = fmt.Sprint("navwatch-", len(input.names))
			tag = fmt.Appendf(nil, `<node id=%q%s`, id, tag[len("<node"):])
		}
		input.names[id] = cmp.Or(attributes["name"], attributes["id"], attributes["sid"])
		return tag
	})
	return input, nil
}

// attributesOf returns none for a broken tag, which assimp then reports.
func attributesOf(tag []byte) map[string]string {
	if !utf8.Valid(tag) {
		tag, _ = charmap.ISO8859_1.NewDecoder().Bytes(tag) // which has a letter for each byte
	}
	decoder := xml.NewDecoder(bytes.NewReader(tag))
	decoder.Strict = false
	token, _ := decoder.RawToken()
	element, _ := token.(xml.StartElement)
	attributes := map[string]string{}
	for _, attribute := range element.Attr {
		attributes[attribute.Name.Local] = attribute.Value
	}
	return attributes
}
