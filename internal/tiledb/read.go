package tiledb

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/diag"
	"navwatch/internal/geom"
	"navwatch/internal/tile"
)

// Check returns an error unless path is a store that has published a generation.
func Check(path string) error {
	return view(context.Background(), path, func(s *session) error {
		_, _, err := s.publishedHead()
		return err
	})
}

// ReadWorld returns an agent's navmesh from the current generation; "" is the default agent.
func ReadWorld(path, agent string) (*tile.World, error) {
	var g *Generation
	var mesh *Mesh
	tiles := map[Key]Built{}
	err := view(context.Background(), path, func(s *session) (err error) {
		var rowCounts []uint64
		if g, rowCounts, err = s.publishedHead(); err != nil {
			return err
		}
		index, err := g.findAgent(path, agent)
		if err != nil {
			return err
		}
		mesh = &g.Meshes[index]
		if mesh.Rows, err = s.rows(mesh.Agent.Name, rowCounts[index]); err != nil {
			return err
		}
		return s.copyTiles(mesh.Rows, tiles)
	})
	if err != nil {
		return nil, err
	}
	return g.decodeWorld(path, mesh, tiles) // after the transaction, so that a writer need not wait for it
}

func (g *Generation) findAgent(path, agent string) (int, error) {
	var known []string
	for i, mesh := range g.Meshes {
		if agent == "" || agent == mesh.Agent.Name {
			return i, nil
		}
		known = append(known, strconv.Quote(mesh.Agent.Name))
	}
	return 0, diag.New("unknown_agent", "the store has no agent %q; choose from %s, or add it to the manifest and build",
		agent, strings.Join(known, ", ")).In(path, 0)
}

func (g *Generation) decodeWorld(path string, mesh *Mesh, tiles map[Key]Built) (*tile.World, error) {
	world := &tile.World{Generation: g.Number, Frame: g.Frame, Grid: mesh.Grid, Agent: mesh.Agent}
	for _, coord := range slices.SortedFunc(maps.Keys(mesh.Rows), geom.Coord.Compare) {
		row := mesh.Rows[coord]
		if len(row.Stitch) == 0 {
			continue
		}
		placed := tile.Placed{Coord: coord}
		var err error
		if placed.Tile, err = tile.Decode(tiles[row.Key].Bytes); err == nil {
			placed.Stitch, err = tile.DecodeStitch(row.Stitch, placed.Tile)
		}
		if err != nil {
			return nil, damaged(path, "tile %v is malformed", g.Frame.TileOut(coord))
		}
		world.Tiles = append(world.Tiles, placed)
	}
	if world.CheckLinks() != nil {
		return nil, damaged(path, "a link leads nowhere")
	}
	return world, nil
}

func (s *session) head() (*Generation, []uint64, error) {
	g, rowCounts, err := decodeHead(unseal(headKey, s.tx.Bucket(metaBucket).Get(headKey)))
	if err != nil {
		return nil, nil, damaged(s.path, "its list of agents fails its checksum")
	}
	return g, rowCounts, nil
}

func (s *session) publishedHead() (*Generation, []uint64, error) {
	g, rowCounts, err := s.head()
	if err == nil && len(g.Meshes) == 0 {
		err = missing(s.path)
	}
	return g, rowCounts, err
}

// rows reads an agent's table, which should have count rows.
func (s *session) rows(agent string, count uint64) (map[geom.Coord]Row, error) {
	rows := map[geom.Coord]Row{}
	prefix := tablePrefix(agent)
	cursor := s.tx.Bucket(tableBucket).Cursor()
	for key, value := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, value = cursor.Next() {
		row, err := decodeRow(unseal(key, value))
		if err != nil || len(key) != len(prefix)+8 {
			return nil, damaged(s.path, "a row of the table of %q fails its checksum", agent)
		}
		rows[rowCoord(key[len(prefix):])] = row
	}
	if uint64(len(rows)) != count {
		return nil, damaged(s.path, "the table of %q has %d of its %d rows", agent, len(rows), count)
	}
	return rows, nil
}

// copyTiles adds the tiles that rows name to tiles.
func (s *session) copyTiles(rows map[geom.Coord]Row, tiles map[Key]Built) error {
	bucket := s.tx.Bucket(tileBucket)
	for _, row := range rows {
		built, err := decodeBuilt(unseal(row.Key[:], bucket.Get(row.Key[:])))
		if err != nil {
			return damaged(s.path, "a tile is missing or fails its checksum")
		}
		tiles[row.Key] = built
	}
	return nil
}
