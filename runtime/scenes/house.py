"""Models a brick house in Blender as an artist would, and exports it as house.glb beside this file.

    blender --background --python runtime/scenes/house.py

The walls are one mesh with their openings cut by a boolean, and the roof is two faces with no thickness.
Each face is unwrapped in its own plane, with a texture that this script paints. Blender's z is up.
"""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

Point = tuple[float, float, float]

LENGTH_M, DEPTH_M, WALL_M, STOREY_M, FLOOR_M, GABLE_M, EAVES_M = 10.0, 7.0, 0.3, 2.9, 0.2, 2.5, 0.4
TOP_M = 2 * STOREY_M
# A texture has so many pixels each way, and covers so many metres.
PIXELS, TILE_M = 128, 1.2


def shaded(colour: Point, cell: tuple[int, int], spread: float) -> Point:
    shade = 1 + spread * (random.Random(repr(cell)).random() - 0.5)
    return (colour[0] * shade, colour[1] * shade, colour[2] * shade)


def brick(x: int, y: int) -> Point:
    course = y // 8
    along = (x + 16 * (course % 2)) % PIXELS
    is_mortar = y % 8 == 0 or along % 32 == 0
    return (0.8, 0.76, 0.68) if is_mortar else shaded((0.66, 0.3, 0.21), (along // 32, course), 0.4)


def plank(x: int, y: int) -> Point:
    board = y // 16
    is_gap = y % 16 == 0 or (x + 48 * board) % PIXELS == 0
    return (0.25, 0.17, 0.1) if is_gap else shaded(shaded((0.62, 0.44, 0.26), (0, board), 0.3), (1, y), 0.12)


def material(name: str, paint: Callable[[int, int], Point] | None) -> None:
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    colour = made.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    colour.default_value = (0.3, 0.55, 0.7, 1.0)
    if paint:
        texture = made.node_tree.nodes.new("ShaderNodeTexImage")
        texture.image = bpy.data.images.new(name, PIXELS, PIXELS)
        texture.image.pixels = [part for y in range(PIXELS) for x in range(PIXELS) for part in (*paint(x, y), 1.0)]
        made.node_tree.links.new(texture.outputs["Color"], colour)


def unwrap(mesh: Any) -> None:
    uvs = mesh.uv_layers.new().data
    for face in mesh.polygons:
        level = Vector((0, 0, 1)).cross(face.normal)
        across = level.normalized() if level.length > 0.01 else Vector((1, 0, 0))
        for loop in face.loop_indices:
            point = mesh.vertices[mesh.loops[loop].vertex_index].co
            uvs[loop].uv = (point.dot(across) / TILE_M, point.dot(face.normal.cross(across)) / TILE_M)


def add(name: str, material: str, corners: list[Point], faces: list[tuple[int, ...]]) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], faces)
    mesh.materials.append(bpy.data.materials[material])
    thing = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(thing)
    return thing


def prism(name: str, material: str, outline: list[tuple[float, float]], start: float, end: float) -> Any:
    """An anticlockwise outline in y and z, drawn out along x."""
    count = len(outline)
    corners = [(x, y, z) for x in (start, end) for y, z in outline]
    sides = [(at, (at + 1) % count, (at + 1) % count + count, at + count) for at in range(count)]
    return add(name, material, corners, [tuple(reversed(range(count))), tuple(range(count, 2 * count)), *sides])


def box(name: str, material: str, low: Point, high: Point) -> Any:
    outline = [(low[1], low[2]), (high[1], low[2]), (high[1], high[2]), (low[1], high[2])]
    return prism(name, material, outline, low[0], high[0])


def cut(target: Any, cutter: Any) -> None:
    modifier = target.modifiers.new("Cut", "BOOLEAN")
    modifier.object = cutter
    bpy.context.view_layer.objects.active = target
    bpy.ops.object.modifier_apply(modifier=modifier.name)
    bpy.data.objects.remove(cutter)


def gable(inset: float, above: float) -> list[tuple[float, float]]:
    """The outline of the house from its end, with its sides moved in by `inset` and its slopes raised by `above`."""
    eaves = TOP_M + above + inset * GABLE_M / (DEPTH_M / 2)
    foot = -above
    return [
        (inset, foot),
        (DEPTH_M - inset, foot),
        (DEPTH_M - inset, eaves),
        (DEPTH_M / 2, TOP_M + GABLE_M + above),
        (inset, eaves),
    ]


def walls() -> None:
    shell = prism("Walls", "M_Brick_Red", gable(0, 0), 0, LENGTH_M)
    cut(shell, prism("Rooms", "M_Brick_Red", gable(WALL_M, 1), WALL_M, LENGTH_M - WALL_M))
    cut(shell, box("Door", "M_Brick_Red", (4.5, -1, -1), (5.5, 1, 2.1)))
    for storey in range(2):
        sill, head = storey * STOREY_M + 0.9, storey * STOREY_M + 2.2
        for side, y in enumerate([WALL_M / 2, DEPTH_M - WALL_M / 2]):
            for index, x in enumerate([2.0, 5.0, 8.0]):
                if (storey, side, index) != (0, 0, 1):
                    cut(shell, box("Window", "M_Brick_Red", (x - 0.7, y - 1, sill), (x + 0.7, y + 1, head)))
                    box(f"Pane_{storey}_{side}_{index}", "M_Glass", (x - 0.7, y, sill), (x + 0.7, y + 0.004, head))
        cut(shell, box("Window", "M_Brick_Red", (LENGTH_M - 1, 2.8, sill), (LENGTH_M + 1, 4.2, head)))
        box(f"Pane_{storey}_end", "M_Glass", (LENGTH_M - 0.154, 2.8, sill), (LENGTH_M - 0.15, 4.2, head))


def timber() -> None:
    # The floors reach 10 cm into the walls.
    near = WALL_M - 0.1
    floors = [
        box(name, "M_Wood_Oak", (near, near, top - FLOOR_M), (LENGTH_M - near, DEPTH_M - near, top))
        for name, top in [("Floor", STOREY_M), ("Ceiling", TOP_M)]
    ]
    cut(floors[0], box("Stairwell", "M_Wood_Oak", (WALL_M, 2, 0), (WALL_M + 1, 5.9, TOP_M)))
    steps, rise, going = 15, STOREY_M / 15, 0.26
    treads = [(2 + going * (at + edge), rise * (at + 1)) for at in reversed(range(steps)) for edge in (1, 0)]
    outline = [(2.0, 0.0), (2.4, 0.0), (2 + going * steps, STOREY_M - 0.3), *treads]
    prism("Stairs", "M_Wood_Oak", outline, WALL_M, WALL_M + 1)["gas_line"] = True

    slope, lift = GABLE_M / (DEPTH_M / 2), 0.06
    edge = TOP_M - EAVES_M * slope + lift
    profile = [(-EAVES_M, edge), (DEPTH_M / 2, TOP_M + GABLE_M + lift), (DEPTH_M + EAVES_M, edge)]
    corners = [(x, y, z) for x in (-EAVES_M, LENGTH_M + EAVES_M) for y, z in profile]
    add("Roof", "M_Wood_Oak", corners, [(0, 3, 4, 1), (1, 4, 5, 2)])


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    for name, paint in [("M_Brick_Red", brick), ("M_Wood_Oak", plank), ("M_Glass", None)]:
        material(name, paint)
    walls()
    timber()
    for thing in bpy.data.objects:
        unwrap(thing.data)
    path = str(Path(__file__).with_suffix(".glb"))
    bpy.ops.export_scene.gltf(filepath=path, export_extras=True, export_apply=True)


if __name__ == "__main__":
    main()
