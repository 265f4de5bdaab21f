"""Converts .blend files to GLB, in Blender's own Z-up frame, one after the other until its input ends.

Each line of input asks for one file. The GLB, and a report of the other files that it needs, go into the folder that
the last argument names. blenderprocess.go has the other end.

Blender's glTF add-on is not used: its options change between versions, it needs numpy, and in older versions it drops
the names of collections and the instances that geometry nodes make.
"""
import base64
import functools
import json
import math
import os
import queue
import re
import shutil
import struct
import sys
import threading
from array import array

import bpy

folder = sys.argv[-1]


# The files that a level needs


def node_inputs(modifier):
    """Returns the values that a geometry nodes modifier gives its group."""
    if not hasattr(modifier, "properties"):  # until Blender 5.2 they were custom properties
        return [modifier[key] for key in modifier.keys()]
    sockets = (item for item in modifier.node_group.interface.items_tree if item.item_type == "SOCKET")
    return [getattr(getattr(modifier.properties.inputs, s.identifier, None), "value", None) for s in sockets]


def node_values():
    """Yields each constant that geometry nodes are given, with the data that holds it."""
    for o in bpy.data.objects:
        for modifier in o.modifiers:
            if modifier.type == "NODES" and modifier.node_group:
                yield from ((value, o) for value in node_inputs(modifier))
    for group in bpy.data.node_groups:
        for node in group.nodes if group.type == "GEOMETRY" else ():
            yield getattr(node, "image", None), group
            yield getattr(node, "string", None), group
            yield from ((getattr(socket, "default_value", None), group) for socket in node.inputs)


def shaping_files():
    """Yields the path of each file that can move a vertex, with the data from whose own file that path starts."""
    with_file = [*bpy.data.cache_files, *bpy.data.volumes]
    with_file += [font for font in bpy.data.fonts if font.filepath != "<builtin>"]
    with_file += [getattr(texture, "image", None) for texture in bpy.data.textures]
    for value, holder in node_values():
        if isinstance(value, bpy.types.Image):
            with_file.append(value)
        elif isinstance(value, str) and value.lower().endswith((".csv", ".obj", ".ply", ".stl", ".txt", ".vdb")):
            yield value, holder  # for an import node
    yield from ((data.filepath, data) for data in with_file if data)
    for o in bpy.data.objects:
        for modifier in o.modifiers:
            if modifier.type == "MESH_CACHE":
                yield modifier.filepath, o
            elif modifier.type == "MULTIRES" and modifier.is_external:
                yield modifier.filepath, o.data


def input_name(path, library=None):
    """Keeps a relative path relative, so that a copy of the project reads its own files."""
    whole = os.path.normpath(bpy.path.abspath(path, library=library))
    if path.startswith("//") and (library is None or not os.path.isabs(input_name(library.filepath))):
        whole = os.path.relpath(whole, os.path.dirname(bpy.data.filepath))
    return whole.replace(os.sep, "/")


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


def report_inputs():
    contents_of.cache_clear()  # a library may have been saved since the last request
    read = {input_name(library.filepath) for library in bpy.data.libraries}
    read |= {input_name(path, holder.library) for path, holder in shaping_files() if path}
    shapes = [*bpy.data.collections, *bpy.data.objects, *bpy.data.meshes, *bpy.data.curves]
    shapes += [m.node_group for o in bpy.data.objects for m in o.modifiers if m.type == "NODES" and m.node_group]
    missing = [{"Library": input_name(s.library.filepath), "Name": s.name} for s in shapes if s.users and is_missing(s)]
    return {"Read": sorted(read), "Missing": missing}


# The GLB


def column(items, attribute, code, width):
    values = array(code, bytes(4 * width * len(items)))
    items.foreach_get(attribute, values)
    return values


def plain(value):
    """Returns a custom property's value as JSON can hold it. An object that was picked stands for its name."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, float):  # a float of 32 bits would show as 0.10000000149
        return float("%.7g" % value) if math.isfinite(value) else str(value)
    if isinstance(value, list) or hasattr(value, "to_list"):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, (int, str)) else str(value)


def extras_of(data):
    """Returns the custom properties that may be meant for navwatch. An object's own override those of its mesh."""
    holders = [holder for holder in (getattr(data, "data", None), data) if holder]
    return {key: plain(holder[key]) for holder in holders for key in holder.keys() if key.strip().lower().startswith("nav")}


class Node:
    """A node of the GLB. Until it is placed it is a group, which only lends its name and properties to its children."""

    def __init__(self, glb, parent, data):
        self.glb, self.parent, self.data, self.children = glb, parent, data, {}
        self.json = {"extensions": {"NAVWATCH_group": {}}}
        if isinstance(data, bpy.types.ID):
            self.json["name"] = data.name
            if extras := glb.extras_of(data):
                self.json["extras"] = extras
        if parent:
            parent.json.setdefault("children", []).append(glb.add("nodes", self.json))

    def below(self, path):
        node = self
        for data in path:
            if data not in node.children:
                node.children[data] = Node(self.glb, node, data)
            node = node.children[data]
        return node

    def place(self, matrix, hidden):
        """Returns the node, or a new one beside it if it is placed already."""
        node = Node(self.glb, self.parent, self.data) if "matrix" in self.json else self
        node.json["matrix"] = [value if math.isfinite(value) else None for line in matrix.transposed() for value in line]
        node.json["extensions"] = {"NAVWATCH_object": {"hidden": hidden}}
        return node


class GLB:
    def __init__(self):
        self.lists, self.materials, self.blob = {}, {}, bytearray()
        self.extras_of = functools.cache(extras_of)
        self.root = Node(self, None, None)

    def add(self, kind, item):
        self.lists.setdefault(kind, []).append(item)
        return len(self.lists[kind]) - 1

    def accessor(self, values, component, shape, count):
        data = values.tobytes()
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.blob), "byteLength": len(data)})
        self.blob.extend(data)
        return self.add("accessors", {"bufferView": view, "componentType": component, "type": shape, "count": count})

    def material(self, material):
        if material is None:
            return None
        key = (material.name, not material.use_backface_culling)
        if key not in self.materials:
            self.materials[key] = self.add("materials", {"name": key[0], "doubleSided": key[1]})
        return self.materials[key]

    def mesh(self, mesh, slots):
        mesh.calc_loop_triangles()
        if not mesh.loop_triangles:
            return None
        positions = self.accessor(column(mesh.vertices, "co", "f", 3), 5126, "VEC3", len(mesh.vertices))
        corners = column(mesh.loop_triangles, "vertices", "i", 3)
        parts = {slots[0]: corners}
        if len(set(slots)) > 1:
            parts = {material: array("i") for material in slots}
            for i, slot in enumerate(column(mesh.loop_triangles, "material_index", "i", 1)):
                parts[slots[min(slot, len(slots) - 1)]].extend(corners[3 * i:3 * i + 3])
        primitives = []
        for material, part in parts.items():
            if part:
                indices = self.accessor(part, 5125, "SCALAR", len(part))
                primitives.append({"attributes": {"POSITION": positions}, "indices": indices})
                if material is not None:
                    primitives[-1]["material"] = material
        return self.add("meshes", {"primitives": primitives})

    def write(self, path, origins):
        scene = {"nodes": self.root.json.get("children", [])}
        document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [scene], **self.lists}
        document["extensions"] = {"NAVWATCH_origins": origins}
        if self.blob:
            document["buffers"] = [{"byteLength": len(self.blob)}]
        text = json.dumps(document).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4))] + [(b"BIN\0", self.blob)] * bool(self.blob)
        with open(path, "wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 12 + sum(8 + len(data) for _, data in chunks)))
            for kind, data in chunks:
                file.write(struct.pack("<I4s", len(data), kind))
                file.write(data)


# The scene


def leave_modes():
    """Puts all objects in Object Mode. In Edit Mode and the paint modes, Blender leaves out or coarsens modifiers."""
    objects = bpy.context.view_layer.objects
    for o in objects:
        if o.mode not in ("OBJECT", "POSE"):
            disabled, o.hide_viewport = o.hide_viewport, False  # or else the operator refuses
            objects.active = o
            bpy.ops.object.mode_set(mode="OBJECT")
            o.hide_viewport = disabled


def background_layers(scene):
    """Returns the view layers by which the viewport shows a scene's Background Scene, and that one's in turn."""
    background = scene.background_set
    if background is None:
        return []
    return [next((layer for layer in background.view_layers if layer.use), background.view_layers[0]), *background_layers(background)]


def boolean_operands():
    operands = set()
    for modifier in (m for o in bpy.data.objects for m in o.modifiers if m.type == "BOOLEAN"):
        if modifier.operand_type == "OBJECT":
            operands.add(modifier.object)
        elif modifier.collection:
            operands.update(modifier.collection.all_objects)
    return operands - {None}


def instanced_collections():
    collections = {o.instance_collection for o in bpy.data.objects if o.instance_type == "COLLECTION"}
    collections |= {settings.instance_collection for settings in bpy.data.particles}
    collections |= {value for value, _ in node_values() if isinstance(value, bpy.types.Collection)}
    return collections - {None}


def layer_that_shows(objects, prefabs):
    """Returns a new view layer in which these objects show, wherever they are hidden, and no others are evaluated.

    What is excluded is no part of the level. Nor is a hidden collection that is instanced: that is a prefab's original.
    """
    def copy_exclusion(old, new, in_hidden):
        for old_child, new_child in zip(old.children, new.children):
            hidden = in_hidden or old_child.hide_viewport or old_child.collection.hide_viewport
            is_original = hidden and old_child.collection in prefabs
            if new_child.exclude != (old_child.exclude or is_original):
                new_child.exclude = not new_child.exclude  # which its children take over
            if not is_original:
                copy_exclusion(old_child, new_child, hidden)

    scene = bpy.context.scene
    layer = scene.view_layers.new("navwatch")
    copy_exclusion(bpy.context.view_layer.layer_collection, layer.layer_collection, False)
    # Setting each flag by itself would have Blender update all layers each time. Linking a collection has it do so once.
    bpy.data.collections.foreach_set("hide_viewport", [False] * len(bpy.data.collections))
    bpy.data.objects.foreach_set("hide_viewport", [o not in objects for o in bpy.data.objects])
    for data in [*objects, *bpy.data.collections]:
        if data.hide_viewport:  # foreach_set passes over linked data
            data.hide_viewport = False
    scene.collection.children.link(bpy.data.collections.new("navwatch"))
    layer.update()
    return layer


class Level:
    """Puts the objects of the open file into a GLB."""

    def __init__(self):
        self.glb, self.operands = GLB(), boolean_operands()
        # The collections that hold each object or collection. Asking an object for its own searches them all.
        self.holders = {}
        for collection in bpy.data.collections:
            for member in [*collection.objects, *collection.children]:
                self.holders.setdefault(member, []).append(collection)
        self.lineage = functools.cache(self.lineage)
        # The node of each instance, by its placer and its persistent ID.
        self.nodes = {}
        # The objects that show instances of others.
        self.instancers = set()
        # The objects that add to the level: by faces, by instances or by properties.
        self.placed = set()

    def collections_of(self, member):
        return [c for holder in self.holders.get(member, ()) for c in (*self.collections_of(holder), holder)]

    def lineage(self, original):
        """Returns an object's collections, its parents and itself, from the outside in."""
        objects, o = [], original
        while o:
            objects, o = [o, *objects], o.parent
        return (*dict.fromkeys(self.collections_of(original)), *objects)

    def node_of(self, original, placer, steps):
        """Returns an instance's node. Its steps lead from it out to its placer, through any instancers between."""
        outer = next((i for i in range(1, len(steps)) if (placer, steps[i:]) in self.nodes), len(steps))
        instancer = self.nodes.get((placer, steps[outer:])) or self.glb.root.below(self.lineage(placer))
        if instancer.data == original:  # curves, text and the results of geometry nodes are instances of themselves
            return instancer
        if outer > 1:  # a group for each copy of a scattered collection keeps its objects each other's nearest relatives
            instancer = instancer.below([steps[1:outer]])
        return instancer.below(self.lineage(original))

    def add(self, depsgraph, layer, takes, hidden):
        """Adds what a layer shows, is not added yet, and takes(original) accepts."""
        meshes, earlier, layers = {}, set(self.nodes), [layer, *background_layers(bpy.context.scene)]
        for instance in depsgraph.object_instances:
            evaluated = instance.object
            original, placer, steps = evaluated.original, evaluated.original, ()
            if instance.is_instance:
                placer = instance.parent.original
                steps = tuple(step for step in instance.persistent_id if step != 2**31 - 1)
            if (placer, steps) in earlier or not any(placer.visible_get(view_layer=each) for each in layers):
                continue
            if evaluated.is_instancer or placer != original:
                self.instancers.add(original if evaluated.is_instancer else placer)
            if not takes(original):
                continue
            mesh = self.mesh_of(evaluated, meshes) if evaluated.type == "MESH" and instance.show_self else None
            node = self.node_of(original, placer, steps)
            if mesh is not None or evaluated.type == "EMPTY":
                node = node.place(instance.matrix_world, hidden)
            if mesh is not None:
                node.json["mesh"] = mesh
            if mesh is not None or evaluated.is_instancer or evaluated.type == "EMPTY" and self.glb.extras_of(original):
                self.placed.update((original, placer))
            self.nodes[placer, steps] = node

    def mesh_of(self, evaluated, meshes):
        slots = tuple(self.glb.material(slot.material) for slot in evaluated.material_slots) or (None,)
        key = (evaluated.data.as_pointer(), slots)
        if key not in meshes:
            meshes[key] = self.glb.mesh(evaluated.to_mesh(), slots)
            evaluated.to_mesh_clear()
        return meshes[key]

    def add_shown(self):
        # An operand that is drawn as an outline, or never rendered, is the hole and not a wall.
        cutters = {o for o in self.operands if o.hide_render or o.display_type in ("WIRE", "BOUNDS")}
        self.add(bpy.context.evaluated_depsgraph_get(), bpy.context.view_layer, lambda o: o not in cutters, hidden=False)

    def counting_when_hidden(self, proxy_names):
        """Returns the hidden objects that may be proxies, have properties or are the far end of a link."""
        def stem(name):  # without a copy number
            return name.rstrip("0123456789._ ()")

        extras = self.glb.extras_of
        far_ends = {stem(str(extras(o)["nav_link"])) for o in bpy.data.objects if "nav_link" in extras(o)}
        counting = (o for o in bpy.data.objects if re.search(proxy_names, o.name) or extras(o) or stem(o.name) in far_ends)
        return {o for o in counting if not o.is_instancer and not o.visible_get()}

    def add_hidden(self, all_hidden, proxy_names):
        """Adds all hidden objects, or those that may count. No other is evaluated."""
        wanted = (set(bpy.data.objects) if all_hidden else self.counting_when_hidden(proxy_names)) - self.operands
        if all(o.visible_get() for o in wanted):
            return
        prefabs = instanced_collections()
        in_prefabs = any(not wanted.isdisjoint(prefab.all_objects) for prefab in prefabs)
        layer = layer_that_shows(wanted | self.instancers if in_prefabs else wanted, prefabs)
        self.add(layer.depsgraph, layer, wanted.__contains__, hidden=True)

    def origins(self):
        """Returns the names of the placed objects by file, as mesh.Origin has them.

        A library that gives a placed object its mesh, or geometry nodes their objects, is listed even without a name.
        """
        def linked(data):
            return data.override_library.reference if data.override_library else data

        shapes = [o.data for o in self.placed if o.data]
        shapes += [value for value, _ in node_values() if isinstance(value, (bpy.types.Object, bpy.types.Collection))]
        names = {linked(shape).library: set() for shape in shapes}
        for o in map(linked, self.placed):
            names.setdefault(o.library, set()).add(o.name)
        files = sorted((input_name(library.filepath) if library else "", sorted(held)) for library, held in names.items())
        return [{"File": file, "Objects": held} for file, held in files]


def convert(request):
    """Writes the GLB, and returns the report."""
    path = base64.b64decode(request["Path"]).decode(errors="surrogateescape")
    try:
        bpy.ops.wm.open_mainfile(filepath=path, use_scripts=False)
    except RuntimeError as error:
        return {"Unreadable": str(error).strip().rpartition(": ")[2]}
    report = report_inputs()
    if not report["Missing"]:
        leave_modes()
        level = Level()
        level.add_shown()
        level.add_hidden(request["AllHidden"], request["ProxyNames"])
        level.glb.write(os.path.join(folder, "out.glb"), level.origins())
    return report


# The process


def peak_memory():
    """Returns the most bytes that the process has held."""
    if sys.platform == "win32":
        import ctypes
        counters = (ctypes.c_size_t * 9)()  # PROCESS_MEMORY_COUNTERS, whose PeakWorkingSetSize follows two DWORDs
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(ctypes.c_void_p(-1), counters, ctypes.sizeof(counters))
        return counters[1]
    import resource
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def say(text):
    """Starts a line of its own, since Blender may be in the middle of one."""
    os.write(1, b"\nnavwatch: %s\n" % text.encode())


def listen(lines, requests):
    """Ends Blender when its input ends, however navwatch has ended and whatever the main thread is doing."""
    for line in lines:
        requests.put(json.loads(line))
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def serve():
    if bpy.app.version < (3, 4):
        raise RuntimeError("navwatch needs Blender 3.4 or later; set NAVWATCH_BLENDER to a newer one")
    bpy.context.preferences.edit.use_global_undo = False  # each file would be copied once more
    # On Windows, a library that is loaded while a thread reads the standard input waits for that read.
    lines, requests = os.fdopen(os.dup(0), "rb"), queue.SimpleQueue()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=listen, args=(lines, requests), daemon=True).start()
    at_start = peak_memory()
    while True:
        request = requests.get()
        say("taken")
        report = convert(request)
        report["Growth"] = peak_memory() - at_start
        with open(os.path.join(folder, "report.json"), "w") as file:
            json.dump(report, file)
        say("done")
        # Nothing of one file may reach the next, and Windows lets nobody replace a cache file that is still open.
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


serve()
