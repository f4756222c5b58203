"""Writes tower.json: the members that the `loads` benchmark removes, and OpenSees's reactions without them.

    pip install openseespy
    python3 benches/reference/tower.py

The tower is modelled by its centre lines, with fixed feet. Beams are rigid inside the columns, and a slab is four
shells.
"""

import itertools
import json
import math
import random
from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import openseespy.opensees as ops

BAYS, BAY_M, STOREYS, STOREY_M, SLAB_M = 5, 6.0, 80, 3.5, 0.2
WEIGHT_N_M3 = 2400 * 9.81
YOUNG_PA, POISSON = 30e9, 0.2
REMOVED = 240

Member = tuple[str, int, int, int]
"""Its kind, its storey, and its place on the grid along x and z."""
Node = tuple[int, int, int]
"""Its storey, and its place along x and z in half bays."""


@dataclass
class Sizes:
    column_m: float
    beam_m: float


def storey_sizes() -> list[Sizes]:
    """The sizes that Rubble's frame generator gives. The benchmark checks that both towers weigh the same."""
    sizes, carried_n = [], 0.0
    for _ in range(STOREYS):
        column_m = max(math.ceil(math.sqrt(carried_n / 8e6) * 20) / 20, 0.4)
        beam_m = max(0.5 * math.sqrt(0.4 / column_m), 1.5 * SLAB_M)
        frame_m3 = column_m * (2 * BAY_M * beam_m + column_m * STOREY_M)
        carried_n += (frame_m3 + SLAB_M * (BAY_M - column_m) ** 2) * WEIGHT_N_M3
        sizes.append(Sizes(column_m, beam_m))
    return sizes[::-1]


def members() -> list[Member]:
    return [
        (kind, storey, x, z)
        for storey, x, z in itertools.product(range(STOREYS), range(BAYS + 1), range(BAYS + 1))
        for kind, fits in [("column", True), ("beam_x", x < BAYS), ("beam_z", z < BAYS), ("slab", max(x, z) < BAYS)]
        if fits
    ]


def is_spare(member: Member) -> bool:
    """The tower can do without slabs, beams along x, and a quarter of the columns of every other storey."""
    kind, storey, x, z = member
    return kind in ("slab", "beam_x") or (kind == "column" and storey % 2 == 0 and x % 2 == 1 and z % 2 == 1)


class Model:
    def __init__(self) -> None:
        ops.wipe()
        ops.model("basic", "-ndm", 3, "-ndf", 6)
        ops.section("ElasticMembranePlateSection", 1, YOUNG_PA, POISSON, SLAB_M, 0.0)
        self.nodes: dict[Node, int] = {}
        self.loads_n: dict[Node, float] = defaultdict(float)
        self.elements = itertools.count(1)

    def node(self, node: Node) -> int:
        if node not in self.nodes:
            storey, x, z = node
            self.nodes[node] = len(self.nodes) + 1
            ops.node(self.nodes[node], x * BAY_M / 2, (storey + 1) * STOREY_M, z * BAY_M / 2)
            if storey < 0:
                ops.fix(self.nodes[node], *[1] * 6)
        return self.nodes[node]

    def bar(self, ends: tuple[Node, Node], depth_m: float, width_m: float, rigid_m: tuple[float, float]) -> None:
        tag = next(self.elements)
        along = [float(ends[1][axis] - ends[0][axis]) for axis in (1, 0, 2)]
        offsets = [sign * length * part for sign, length in zip((1, -1), rigid_m, strict=True) for part in along]
        across = (1.0, 0.0, 0.0) if along[2] else (0.0, 0.0, 1.0)
        ops.geomTransf("Linear", tag, *across, "-jntOffset", *offsets)
        long, short = max(depth_m, width_m), min(depth_m, width_m)
        torsion = long * short**3 * (1 / 3 - 0.21 * short / long * (1 - (short / long) ** 4 / 12))
        bending = (depth_m * width_m**3 / 12, width_m * depth_m**3 / 12)
        section = (depth_m * width_m, YOUNG_PA, YOUNG_PA / (2 + 2 * POISSON), torsion, *bending)
        ops.element("elasticBeamColumn", tag, *map(self.node, ends), *section, tag)

    def add(self, member: Member, sizes: Sizes, removed: set[Member]) -> None:
        kind, storey, x, z = member
        column_m, clear_m = sizes.column_m, BAY_M - sizes.column_m
        corner = (storey, 2 * x, 2 * z)
        if kind == "column":
            self.loads_n[corner] += column_m**2 * STOREY_M * WEIGHT_N_M3
            # A column over a removed one hangs from its head.
            if (kind, storey - 1, x, z) not in removed:
                self.bar(((storey - 1, 2 * x, 2 * z), corner), column_m, column_m, (0.0, 0.0))
        elif kind == "slab":
            for i, j in itertools.product((2 * x, 2 * x + 1), (2 * z, 2 * z + 1)):
                quad = [(storey, i, j), (storey, i, j + 1), (storey, i + 1, j + 1), (storey, i + 1, j)]
                ops.element("ShellDKGQ", next(self.elements), *map(self.node, quad), 1)
                for node in quad:
                    self.loads_n[node] += clear_m**2 * SLAB_M * WEIGHT_N_M3 / 16
        else:
            dx, dz = (1, 0) if kind == "beam_x" else (0, 1)
            line = [(storey, 2 * x + at * dx, 2 * z + at * dz) for at in range(3)]
            self.bar((line[0], line[1]), sizes.beam_m, column_m, (column_m / 2, 0.0))
            self.bar((line[1], line[2]), sizes.beam_m, column_m, (0.0, column_m / 2))
            for node, share in zip(line, (0.25, 0.5, 0.25), strict=True):
                self.loads_n[node] += share * clear_m * column_m * sizes.beam_m * WEIGHT_N_M3

    def reactions_n(self) -> dict[str, int]:
        ops.timeSeries("Constant", 1)
        ops.pattern("Plain", 1, 1)
        for node, load_n in self.loads_n.items():
            ops.load(self.nodes[node], 0.0, -load_n, 0.0, 0.0, 0.0, 0.0)
        ops.constraints("Plain")
        ops.numberer("RCM")
        ops.system("BandSPD")
        ops.algorithm("Linear")
        ops.integrator("LoadControl", 1.0)
        ops.analysis("Static")
        if ops.analyze(1) != 0:
            raise RuntimeError("the tower could not be solved")
        ops.reactions()
        feet = {f"column.0.{x // 2}.{z // 2}": tag for (storey, x, z), tag in self.nodes.items() if storey < 0}
        return {name: round(ops.nodeReaction(tag, 2)) for name, tag in feet.items()}


def case(removed: list[Member]) -> dict[str, object]:
    model, sizes, gone = Model(), storey_sizes(), set(removed)
    for member in members():
        if member not in gone:
            model.add(member, sizes[member[1]], gone)
    return {"removed": [".".join(map(str, member)) for member in removed], "reactions_n": model.reactions_n()}


def main() -> None:
    spare = [member for member in members() if is_spare(member)]
    reference = {
        "source": f"OpenSeesPy {version('openseespy')}",
        "spreading": case(spare[:REMOVED]),
        "scattered": case(random.Random(1).sample(spare, REMOVED)),
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(reference) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
