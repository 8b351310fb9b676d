//go:build !(amd64 || arm64) || purego

package flood

func (m *Map) spread(kinds []byte, width int, terrain *Terrain) {
	m.spreadPortable(kinds, width, terrain)
}
