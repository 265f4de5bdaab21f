"""Writes what a .blend's viewport shows as a GLB, in Blender's own Z-up frame, and beside it the files that it needs.

Blender's glTF add-on is not used: its options change between versions, it needs numpy, and in older versions it drops
the names of collections and the instances that geometry nodes make.
"""
import functools
import json
import os
import struct
import sys
from array import array

import bpy

source, target = sys.argv[-2:]
if bpy.app.version < (3, 4):
    raise RuntimeError("navwatch needs Blender 3.4 or later; set NAVWATCH_BLENDER to a newer one")
try:
    bpy.ops.wm.open_mainfile(filepath=source, use_scripts=False)
except RuntimeError as error:
    with open(target + ".json", "w") as file:
        json.dump({"Unreadable": str(error).strip().rpartition(": ")[2]}, file)
    raise


def name_of(path, library):
    """Keeps a relative path relative, so that a copy of the project reads its own files."""
    whole = os.path.normpath(bpy.path.abspath(path, library=library))
    if path.startswith("//") and (library is None or not os.path.isabs(library_name(library))):
        whole = os.path.relpath(whole, os.path.dirname(source))
    return whole.replace(os.sep, "/")


def library_name(library):
    return name_of(library.filepath, None)


def shaping_files():
    """Yields the data that has a file of its own and can move a vertex."""
    yield from bpy.data.cache_files
    yield from (font for font in bpy.data.fonts if font.filepath != "<builtin>")
    yield from (getattr(texture, "image", None) for texture in bpy.data.textures)
    values = [m[key] for o in bpy.data.objects for m in o.modifiers if m.type == "NODES" for key in m.keys()]
    for group in bpy.data.node_groups:
        if group.type == "GEOMETRY":
            values += [getattr(socket, "default_value", None) for node in group.nodes for socket in node.inputs]
    yield from (value for value in values if isinstance(value, bpy.types.Image))


@functools.cache
def contents_of(path):
    """Returns the names in a library. Blender 3 does not mark the placeholders that it makes for missing data."""
    try:
        with bpy.data.libraries.load(path, link=True) as (held, _):
            return {*held.collections, *held.objects, *held.meshes, *held.curves, *held.node_groups}
    except OSError:
        return set()


def is_missing(data):
    if hasattr(data, "is_missing"):
        return data.is_missing
    return data.library is not None and data.name not in contents_of(bpy.path.abspath(data.library.filepath))


def write_report():
    read = {library_name(library) for library in bpy.data.libraries}
    read |= {name_of(data.filepath, data.library) for data in shaping_files() if data and data.filepath}
    shapes = [*bpy.data.collections, *bpy.data.objects, *bpy.data.meshes, *bpy.data.curves]
    shapes += [m.node_group for o in bpy.data.objects for m in o.modifiers if m.type == "NODES" and m.node_group]
    missing = [{"Library": library_name(s.library), "Name": s.name} for s in shapes if s.users and is_missing(s)]
    with open(target + ".json", "w") as file:
        json.dump({"Read": sorted(read), "Missing": missing}, file)


gltf = {"nodes": [], "meshes": [], "materials": [], "accessors": [], "bufferViews": []}
roots, groups, meshes, materials, blob = [], {}, {}, {}, bytearray()


def add(kind, item):
    gltf[kind].append(item)
    return len(gltf[kind]) - 1


def accessor(values, component, shape, count):
    data = values.tobytes()
    view = add("bufferViews", {"buffer": 0, "byteOffset": len(blob), "byteLength": len(data)})
    blob.extend(data)
    return add("accessors", {"bufferView": view, "componentType": component, "type": shape, "count": count})


def column(items, attribute, code, width):
    values = array(code, bytes(4 * width * len(items)))
    items.foreach_get(attribute, values)
    return values


def material_of(slot):
    if slot.material is None:
        return None
    key = (slot.material.name, not slot.material.use_backface_culling)
    if key not in materials:
        materials[key] = add("materials", {"name": key[0], "doubleSided": key[1]})
    return materials[key]


def write_mesh(mesh, slots):
    mesh.calc_loop_triangles()
    if not mesh.loop_triangles:
        return None
    positions = accessor(column(mesh.vertices, "co", "f", 3), 5126, "VEC3", len(mesh.vertices))
    corners = column(mesh.loop_triangles, "vertices", "i", 3)
    parts = {slots[0]: corners}
    if len(set(slots)) > 1:
        parts = {material: array("i") for material in slots}
        for i, slot in enumerate(column(mesh.loop_triangles, "material_index", "i", 1)):
            parts[slots[min(slot, len(slots) - 1)]].extend(corners[3 * i:3 * i + 3])
    primitives = []
    for material, part in parts.items():
        if part:
            primitives.append({"attributes": {"POSITION": positions}, "indices": accessor(part, 5125, "SCALAR", len(part))})
            if material is not None:
                primitives[-1]["material"] = material
    return add("meshes", {"primitives": primitives})


def mesh_of(evaluated):
    slots = tuple(material_of(slot) for slot in evaluated.material_slots) or (None,)
    key = (evaluated.data.as_pointer(), slots)
    if key not in meshes:
        meshes[key] = write_mesh(evaluated.to_mesh(), slots)
        evaluated.to_mesh_clear()
    return meshes[key]


def children_of(names):
    """Returns the list of children of a chain of nodes that only lend their names, and so are no markers."""
    if not names:
        return roots
    if names not in groups:
        groups[names] = []
        node = {"name": names[-1], "children": groups[names], "extensions": {"NAVWATCH_group": {}}}
        children_of(names[:-1]).append(add("nodes", node))
    return groups[names]


# The collections that hold each object or collection. Asking an object for its own searches them all.
holders = {}
for collection in bpy.data.collections:
    for member in [*collection.objects, *collection.children]:
        holders.setdefault(member, []).append(collection)


def collections_of(member):
    return [name for holder in holders.get(member, ()) for name in (*collections_of(holder), holder.name)]


def ancestors_of(original):
    parents, parent = [], original.parent
    while parent:
        parents, parent = [parent.name, *parents], parent.parent
    return (*dict.fromkeys(collections_of(original)), *parents)


def cutters():
    """Returns the operands of booleans that are drawn as outlines or never rendered: they are the holes, not walls."""
    operands = set()
    for modifier in (m for o in bpy.data.objects for m in o.modifiers if m.type == "BOOLEAN"):
        if modifier.operand_type == "OBJECT":
            operands.add(modifier.object)
        elif modifier.collection:
            operands.update(modifier.collection.all_objects)
    return {o for o in operands if o and (o.hide_render or o.display_type in ("WIRE", "BOUNDS"))}


def write_nodes():
    left_out = cutters()
    # Curves, text and metaballs come as mesh instances of themselves.
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        evaluated = instance.object
        original = evaluated.original
        placer = instance.parent.original if instance.is_instance else original
        if evaluated.type not in ("MESH", "EMPTY") or original in left_out or not placer.visible_get():
            continue
        names = ancestors_of(original)
        if placer != original:
            names = (*ancestors_of(placer), placer.name, *names)
        node = {"name": original.name, "matrix": [value for line in instance.matrix_world.transposed() for value in line]}
        if evaluated.type == "MESH":
            node["mesh"] = mesh_of(evaluated) if instance.show_self else None
            if node["mesh"] is None:
                continue
        children_of(names).append(add("nodes", node))


def write_glb():
    document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": roots}]}
    document.update((kind, items) for kind, items in gltf.items() if items)
    if blob:
        document["buffers"] = [{"byteLength": len(blob)}]
    text = json.dumps(document, allow_nan=False).encode()
    chunks = [(b"JSON", text + b" " * (-len(text) % 4))] + [(b"BIN\0", blob)] * bool(blob)
    with open(target, "wb") as file:
        file.write(struct.pack("<4sII", b"glTF", 2, 12 + sum(8 + len(data) for _, data in chunks)))
        for kind, data in chunks:
            file.write(struct.pack("<I4s", len(data), kind))
            file.write(data)


write_report()
write_nodes()
write_glb()
