package tscn

import (
	"slices"
	"strings"
)

func isStaticBody(class string) bool { return class == "StaticBody3D" || class == "AnimatableBody3D" }

func isMovingBody(class string) bool {
	return class == "CharacterBody3D" || class == "RigidBody3D" || class == "VehicleBody3D" || class == "PhysicalBone3D"
}

// movesInGame reports whether a node does not stay where the scene has it.
func movesInGame(class string) bool { return isMovingBody(class) || class == "Camera3D" }

// ownsShapes reports whether the collision shapes directly under a node are its own.
func ownsShapes(class string) bool {
	return isStaticBody(class) || isMovingBody(class) || class == "Area3D"
}

func isShape(class string) bool { return class == "CollisionShape3D" || class == "CollisionPolygon3D" }

func isCSG(class string) bool {
	return slices.Contains([]string{"CSGCombiner3D", "CSGBox3D", "CSGCylinder3D", "CSGSphere3D", "CSGTorus3D", "CSGPolygon3D", "CSGMesh3D"}, class)
}

// isSpatial reports whether a node is a Node3D, and so has a transform to pass on.
func (n *node) isSpatial() bool {
	if strings.HasSuffix(n.class, "3D") {
		return n.class != "NavigationAgent3D"
	}
	transform, _ := n.fields().value("transform").([]float64)
	return len(transform) == 12 ||
		slices.Contains([]string{"GridMap", "Decal", "FogVolume", "LightmapGI", "LightmapProbe", "ReflectionProbe", "RootMotionView", "VoxelGI"}, n.class)
}

// isForeignCollider reports whether a node is of an extension's class, and by its name or properties would block.
func (n *node) isForeignCollider() bool {
	if ownsShapes(n.class) || isCSG(n.class) || n.class == "GridMap" || n.class == "SoftBody3D" || strings.HasSuffix(n.class, "2D") {
		return false
	}
	return strings.Contains(n.class, "Terrain") || strings.HasPrefix(n.class, "CSG") || strings.Contains(n.class, "StaticBody") ||
		n.fields().value("collision_layer") != nil
}

// collisionLayers returns the layers that a body is on. On none, it blocks nothing.
func (f *fields) collisionLayers() uint32 { return uint32(f.whole("collision_layer", 1)) }

// hasCollider reports whether a node or one under it is a static collider. It passes over ignored descendants.
func (r *reader) hasCollider(n *node) bool { return r.isCollider(n) || r.hasColliderUnder(n) }

func (r *reader) hasColliderUnder(n *node) bool {
	type key *node
	found, _ := once(r, key(n), func() (bool, error) {
		return slices.ContainsFunc(n.children, func(child *node) bool {
			if child.fields().value(metadataPrefix+"nav_role") == "ignore" {
				return false
			}
			isOperand := isCSG(n.class) && isCSG(child.class) // only the root of a CSG tree collides
			return !isOperand && r.isCollider(child) || len(child.children) > 0 && r.hasColliderUnder(child)
		}), nil
	})
	return found
}

func (r *reader) isCollider(n *node) bool {
	f := n.fields()
	switch {
	case isStaticBody(n.class):
		return f.collisionLayers() != 0 && slices.ContainsFunc(n.children, func(child *node) bool {
			shape := child.fields()
			return isShape(child.class) && !shape.flag("disabled", false) && (shape.value("shape") != nil || shape.value("polygon") != nil)
		})
	case isCSG(n.class):
		return f.collisionLayers() != 0 && f.flag("use_collision", false)
	case n.class == "GridMap":
		return f.collisionLayers() != 0 && r.gridHasShapes(f)
	}
	return false
}
