package mesh

import (
	"regexp"
	"sync"
)

// ProxyNames is a regular expression, for Go and for Python, that matches at least the names that package scene takes for
// collision proxies. Unless all hidden objects are asked for, a reader leaves out those that cannot count: the ones
// that have no such name and no property, and that no link names.
const ProxyNames = `(?i)^U(CX|BX|SP|CP)_|[-_$](conv)?col(only)?[0-9._ ]*$`

var proxyNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(ProxyNames) })

// MayBeProxy reports whether a name matches [ProxyNames].
func MayBeProxy(name string) bool { return proxyNames().MatchString(name) }
