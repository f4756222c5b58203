"""Writes arch-bridge.gltf beside this file: a stone arch and deck, with brick spandrels and parapets.

One half is modelled, and the other is its mirror image. Meshes that repeat are instanced.
"""

import base64
import json
import math
import struct
from pathlib import Path
from typing import Any

Point = tuple[float, float]

INNER_M, OUTER_M, SPRING_M, DECK_M, END_M = 5.0, 5.6, 1.5, 7.4, 9.0
# A quarter circle has eight voussoirs, and the pier takes the place of the first two.
VOUSSOIRS, SKEWBACK, RINGS, RING_M = 8, 2, 3, 1.5
MATERIALS = ["Brick", "Stone"]

data = bytearray()
views: list[dict[str, Any]] = []
accessors: list[dict[str, Any]] = []
meshes: list[dict[str, Any]] = []
nodes: list[dict[str, Any]] = []


def accessor(packed: bytes, **fields: object) -> int:
    views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
    data.extend(packed + bytes(-len(packed) % 4))
    accessors.append({"bufferView": len(views) - 1, **fields})
    return len(accessors) - 1


def prism(outline: list[Point], depth_m: float, material: str) -> int:
    """The mesh of a convex outline, anticlockwise in x and y, drawn out along z."""
    n = len(outline)
    raw = b"".join(struct.pack("<3f", x, y, z) for z in (-depth_m / 2, depth_m / 2) for x, y in outline)
    corners = list(struct.iter_unpack("<3f", raw))
    indices = [at for i in range(2, n) for at in (0, i, i - 1, n, n + i - 1, n + i)]
    indices += [at for i in range(n) for j in [(i + 1) % n] for at in (i, j, n + j, i, n + j, n + i)]
    low, high = ([pick(corner[axis] for corner in corners) for axis in range(3)] for pick in (min, max))
    primitive = {
        "attributes": {"POSITION": accessor(raw, componentType=5126, count=2 * n, type="VEC3", min=low, max=high)},
        "indices": accessor(bytes(indices), componentType=5121, count=len(indices), type="SCALAR"),
        "material": MATERIALS.index(material),
    }
    meshes.append({"primitives": [primitive]})
    return len(meshes) - 1


def block(left: float, right: float, bottom: float, top: float) -> list[Point]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def on_arch(radius_m: float, joint: int) -> Point:
    angle = joint * math.pi / 2 / VOUSSOIRS
    return radius_m * math.cos(angle), radius_m * math.sin(angle)


def half() -> list[dict[str, Any]]:
    """The nodes east of the crown."""
    parts: list[dict[str, Any]] = []
    width_m = RINGS * RING_M
    wedge = prism([on_arch(INNER_M, 0), on_arch(OUTER_M, 0), on_arch(OUTER_M, 1), on_arch(INNER_M, 1)], RING_M, "Stone")
    rings = [(ring, (ring - (RINGS - 1) / 2) * RING_M) for ring in range(RINGS)]
    for joint in range(SKEWBACK, VOUSSOIRS):
        turn = joint * math.pi / 4 / VOUSSOIRS
        rotation = [0, 0, math.sin(turn), math.cos(turn)]
        (right, low), (left, high) = on_arch(OUTER_M, joint), on_arch(OUTER_M, joint + 1)
        top = DECK_M - SPRING_M
        fill = prism([(left, high), (right, low), (right, top), (left, top)], RING_M, "Brick")
        for ring, z in rings:
            at = [0, SPRING_M, z]
            parts.append({"name": f"voussoir.{joint}.{ring}", "mesh": wedge, "translation": at, "rotation": rotation})
            parts.append({"name": f"spandrel.{joint}.{ring}", "mesh": fill, "translation": at})
    inner, outer = ((x, y + SPRING_M) for x, y in (on_arch(INNER_M, SKEWBACK), on_arch(OUTER_M, SKEWBACK)))
    pier = [(inner[0], 0.0), (END_M, 0.0), (END_M, outer[1]), outer, inner]
    parts.append({"name": "pier", "mesh": prism(pier, width_m, "Stone")})
    course_m = (DECK_M - outer[1]) / 3
    course = prism(block(outer[0], END_M, 0, course_m), RING_M, "Brick")
    for level in range(3):
        for ring, z in rings:
            at = [0, outer[1] + level * course_m, z]
            parts.append({"name": f"abutment.{level}.{ring}", "mesh": course, "translation": at})
    # Open joints keep the deck from tying the arch's two sides together.
    slab = prism(block(0.015, 1.485, 0, 0.3), width_m, "Stone")
    parapet = prism(block(0.015, 1.485, 0.3, 1.2), 0.35, "Brick")
    for bay in range(6):
        parts.append({"name": f"deck.{bay}", "mesh": slab, "translation": [1.5 * bay, DECK_M, 0]})
        for side, z in (("north", 0.175 - width_m / 2), ("south", width_m / 2 - 0.175)):
            parts.append({"name": f"parapet.{bay}.{side}", "mesh": parapet, "translation": [1.5 * bay, DECK_M, z]})
    return parts


def main() -> None:
    parts, tops = half(), []
    for side, scale in (("east", 1), ("west", -1)):
        first = len(nodes)
        nodes.extend({**part, "name": f"{side}.{part['name']}"} for part in parts)
        nodes.append({"name": side, "scale": [scale, 1, 1], "children": list(range(first, len(nodes)))})
        tops.append(len(nodes) - 1)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    model = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": tops}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": [{"name": name} for name in MATERIALS],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    Path(__file__).with_name("arch-bridge.gltf").write_text(json.dumps(model, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
