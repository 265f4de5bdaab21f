package manifest

import "math"

// readCollisionLayers returns nil if the key is not set.
func readCollisionLayers(t *table) (layers []int) {
	const key, most = "collision_layers", 32
	value, given := t.get(key)
	list, _ := value.([]any)
	if given && len(list) == 0 {
		t.wrongType(key, value, "a list of Godot's layer numbers, as in [1, 3]")
	}
	for _, item := range list {
		n, _ := asNumber(item)
		if n != math.Floor(n) || n < 1 || n > most {
			t.reject(key, "collision_layers holds %s; use the numbers that Godot shows, from 1 to %d", describe(item), most)
			return nil
		}
		layers = append(layers, int(n))
	}
	return layers
}
