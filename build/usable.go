package build

import (
	"navwatch/internal/base/diag"
	"navwatch/manifest"
)

// checkManifest refuses what [manifest.Load] cannot return: a manifest put together by hand, or given an unknown method.
func checkManifest(m *manifest.Manifest) error {
	if m == nil || len(m.Agents) == 0 {
		return notLoaded()
	}
	for _, agent := range m.Agents {
		if agent.Method == "" || agent.TileVoxels <= 0 {
			return notLoaded()
		}
		if err := agent.Method.Check(); err != nil {
			return err
		}
	}
	return nil
}

func notLoaded() error {
	return diag.New("bad_value", "the manifest lacks its defaults; get it from manifest.Load")
}

// checkMethod takes the empty method too, which means the manifest's.
func checkMethod(method manifest.Method) error {
	if method == "" {
		return nil
	}
	return method.Check()
}
