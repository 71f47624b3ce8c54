"""Seeded random OpenMC multigroup models, which between them use every feature that Convoy takes.

    random_models.py SEED FOLDER    write one, to run in either program

A geometry is valid by construction: a region is only ever cut into a shape and its complement. The
models keep clear of the places where OpenMC 0.16.0 is itself wrong; each is named where it is met.
"""

import math
import random
import sys
from collections import Counter, defaultdict

import numpy as np
from neutronics_support import Model, beam, box, discrete, outside, point, region, union

SIZE = 5.0  # cm; every domain lies within about this of the origin, on the axes where it ends
BALL = 1.3  # cm; the radius of the ball of fuel that sources gather around
SURFACE_KINDS = [
    *(f"{axis}-{shape}" for shape in ("plane", "cylinder", "cone") for axis in "xyz"),
    *("plane", "sphere", "quadric"),
]
MESH_KINDS = ["regular", "regular", "rectilinear", "cylindrical", "spherical"]
REACTIONS = ["total", "absorption", "scatter", "nu-scatter", "fission", "nu-fission"]


class Dice(random.Random):
    def between(self, low, high):
        return round(self.uniform(low, high), 4)

    def several(self, count, low, high):
        return [self.between(low, high) for _ in range(count)]

    def chance(self, probability):
        return self.random() < probability

    def some(self, items, most):
        items = list(items)
        return self.sample(items, self.randint(1, min(most, len(items))))

    def each_of(self, items, count):
        """With every item at least once, since a universe that is not used reads as a root."""
        return self.sample([*items, *self.choices(items, k=count - len(items))], count)

    def grid(self, bins, low, high):
        """Ascending and uneven."""
        steps = np.cumsum([0, *self.several(bins, 1, 2)])
        return [low, *np.round(low + (high - low) * steps[1:-1] / steps[-1], 4), high]

    def direction(self):
        vector = np.array(self.several(3, -1, 1))
        return vector / math.sqrt(vector @ vector)


def uniform(low, high):
    return {"type": "uniform", "parameters": [low, high]}


class Materials:
    """The first is always a fuel. Fixed sources stay subcritical, since k-infinity is under 0.6."""

    def __init__(self, dice, model):
        self.dice, self.model, self.groups = dice, model, len(model.edges) - 1
        self.has_multiplicity = dice.chance(0.3)
        self.shared_law = self.law()  # OpenMC mixes only data of one form
        self.ids = [self.material(i == 0 or dice.chance(0.4)) for i in range(dice.randint(3, 5))]

    def law(self):
        kind = self.dice.choice(["legendre", "legendre", "tabular", "histogram"])
        return kind, self.dice.randint(1, 4) if kind == "legendre" else self.dice.randint(3, 9)

    def angles(self, kind, count):
        """An angular distribution whose integral is 1."""
        if kind == "legendre":
            mean = self.dice.between(-0.3, 0.5)
            return mean ** np.arange(count)
        values = np.array(self.dice.several(count, 0.1, 1)) ** 2
        trapezoid = (values.sum() - (values[0] + values[-1]) / 2) * 2 / (count - 1)
        return values / (values.sum() if kind == "histogram" else trapezoid)

    def shares(self, first, last):
        row = np.zeros(self.groups)
        first, last = max(first, 0), min(last, self.groups - 1)
        row[first : last + 1] = self.dice.several(last - first + 1, 0.1, 1)
        return row / row.sum()

    def scattering(self, cross_section, law):
        dice, groups = self.dice, range(self.groups)
        reach = 1 + self.groups // 3
        rows = [self.shares(g - dice.chance(0.3), g + dice.randint(1, reach)) for g in groups]
        matrix = cross_section[:, None] * np.array(rows)
        data = {"scatter_format": law[0]}
        if self.has_multiplicity:
            more = np.array([dice.several(self.groups, 0, 0.25) for _ in groups])
            data["multiplicity"] = 1 + np.triu(more, 1) + 0.2 * np.diag(np.diag(more))
            matrix = matrix * data["multiplicity"]
        angles = np.array([[self.angles(*law) for _ in groups] for _ in groups])
        return {**data, "scatter": matrix[:, :, None] * angles}

    def fission(self, absorption):
        dice = self.dice
        fission = absorption * dice.several(self.groups, 0.3, 0.7)
        nu = (2, 3) if "inactive" in self.model.settings else (0.4, 0.7)
        made = fission * dice.several(self.groups, *nu)
        data = {"fission": fission, "nu_fission": made, "chi": self.shares(0, self.groups // 2)}
        if self.model.delayed_groups:
            data |= {"beta": [0.05, 0.1], "decay_rate": [0.1, 1]}
            if dice.chance(0.5):
                data["delayed_nu_fission"] = np.outer(data.pop("beta"), made)
                data["prompt_nu_fission"] = 0.85 * data.pop("nu_fission")
                data["chi_prompt"] = data.pop("chi")
                data["chi_delayed"] = [self.shares(0, self.groups) for _ in range(2)]
        elif dice.chance(0.25):
            del data["chi"]
            data["nu_fission"] = [rate * self.shares(0, self.groups // 2) for rate in made]
        return data

    def data(self, is_fuel, law):
        dice = self.dice
        total = dice.choice([0.15, 0.5, 0.5, 0.8, 1.5]) * np.array(
            dice.several(self.groups, 0.6, 1.4)
        )
        absorption = total * dice.several(self.groups, 0.15, 0.4)
        data = {"total": total, "absorption": absorption}
        data |= self.scattering(total - absorption, law)
        return data | self.fission(absorption) if is_fuel else data

    def material(self, is_fuel):
        dice, model = self.dice, self.model
        if dice.chance(0.65):
            return model.material(dice.choice([1, 0.8, 1.2]), **self.data(is_fuel, self.law()))
        amounts = {}
        for i in range(dice.randint(1, 3)):
            data = self.data(is_fuel and (i == 0 or dice.chance(0.5)), self.shared_law)
            name = model.data_set(atomic_weight_ratio=dice.between(1, 3), **data)
            amounts[name] = dice.between(0.2, 0.6)
        units = dice.choice(["sum", "atom/b-cm", "g/cm3"])
        density = {"sum": None, "atom/b-cm": 0.9, "g/cm3": 3}[units]
        return model.mixture(
            amounts, density, units, dice.choice(["ao", "wo"]) if density else "ao"
        )


class Domains:
    """Each `domain_` method gives the regions that make up a model, and a point well inside."""

    def __init__(self, dice, model):
        self.dice, self.model = dice, model

    def wall(self, kind, *coefficients):
        condition = self.dice.choice(["vacuum", "vacuum", "reflective", "reflective", "white"])
        has_albedo = condition != "vacuum" and self.dice.chance(0.3)
        albedo = self.dice.between(0.4, 0.9) if has_albedo else None
        return self.model.surface(kind, *coefficients, boundary=condition, albedo=albedo)

    def periodic_pair(self, first, second):
        partner = self.model.last_id["surface"] + 2
        low = self.model.surface(*first, boundary="periodic", periodic_surface_id=partner)
        return low, self.model.surface(*second, boundary="periodic", periodic_surface_id=low)

    def between(self, first, second, periodic=0.25):
        if self.dice.chance(periodic):
            low, high = self.periodic_pair(first, second)
            return region(low, -high)
        return region(self.wall(*first), -self.wall(*second))

    def slabs(self, axes, periodic=0.25, ends=None):
        parts = []
        for axis in axes:
            low, high = ends or (-self.dice.between(3, SIZE), self.dice.between(3, SIZE))
            parts.append(self.between((f"{axis}-plane", low), (f"{axis}-plane", high), periodic))
        return region(*parts)

    def near_origin(self):
        return self.dice.several(3, -1, 1)

    def domain_box(self):
        return [self.slabs("xyz")], self.near_origin()

    def domain_prism(self):
        return [self.slabs("xy")], self.near_origin()

    def domain_sphere(self):
        return [-self.wall("sphere", *self.dice.several(3, -0.3, 0.3), SIZE)], self.near_origin()

    def domain_cylinder(self):
        axis = self.dice.choice("xyz")
        side = self.wall(f"{axis}-cylinder", *self.dice.several(2, -0.3, 0.3), SIZE)
        return [region(-side, self.slabs(axis))], self.near_origin()

    def domain_frustum(self):
        axis = self.dice.choice("xyz")
        apex = [-12 if name == axis else 0.2 for name in "xyz"]
        side = self.wall(f"{axis}-cone", *apex, 0.12)
        return [region(-side, self.slabs(axis, periodic=0))], self.near_origin()

    def domain_ellipsoid(self):
        squares, products = self.dice.several(3, 1, 1.5), self.dice.several(6, -0.3, 0.3)
        return [-self.wall("quadric", *squares, *products, -(SIZE**2))], self.near_origin()

    def domain_hexagon(self):
        periodic, turn = self.dice.chance(0.5), self.dice.choice([0, math.pi / 6])
        normals = [(math.cos(a), math.sin(a), 0) for a in turn + np.arange(3) * math.pi / 3]
        sides = [self.between(("plane", *n, -4), ("plane", *n, 4), periodic) for n in normals]
        return [region(*sides, self.slabs("z"))], self.near_origin()

    def domain_wedge(self):
        """Rotational periodicity, with both normals facing inwards as OpenMC assumes."""
        angle = 2 * math.pi / self.dice.choice([3, 4, 6])
        second = ("plane", math.sin(angle), -math.cos(angle), 0, 0)
        faces = self.periodic_pair(
            ("y-plane", 0), ("x-plane", 0) if angle == math.pi / 2 else second
        )
        side = self.wall("z-cylinder", 0, 0, SIZE + 1)
        centre = [round(3.5 * f(0.45 * angle), 3) for f in (math.cos, math.sin)]
        return [region(*faces, -side, self.slabs("z", periodic=0))], [*centre, 0.3]

    def domain_hollow(self):
        """A box with a hole through it, or in it, or with a corner bitten off."""
        holes = [("z-cylinder", -1.5, -1.5, 1.2), ("sphere", -1.5, -1.5, 0, 1.2)]
        hole = self.wall(*self.dice.choice([*holes, ("sphere", -SIZE, -SIZE, -2, SIZE)]))
        return [region(self.slabs("xyz", periodic=0), hole)], [1.2, 1.2, 0.4]

    def domain_ell(self):
        """Each inner plane is there twice: as a wall, and between two cells."""
        around = self.slabs("xyz", periodic=0)
        x, y = (self.model.surface(f"{axis}-plane", 0.5) for axis in "xy")
        x_wall, y_wall = (self.wall(f"{axis}-plane", 0.5) for axis in "xy")
        corners = [(-x, -y), (x, -y_wall), (-x_wall, y)]
        return [region(around, *corner) for corner in corners], [-1.2, -1.2, 0.4]


DOMAINS = [name for name in vars(Domains) if name.startswith("domain_")]


class Geometry:
    def __init__(self, dice, model, materials, kind):
        self.dice, self.model, self.materials = dice, model, materials
        self.void_chance = dice.choice([0, 0, 0.15])
        self.holds = defaultdict(list)  # the universes and lattices in each, with repeats
        self.outers, self.made = [], defaultdict(list)
        self.ball = self.ball_cell = None
        if kind == "core":
            self.core()
        else:
            self.around_a_ball(*getattr(Domains(dice, model), kind)())
        self.cells = model.parts["geometry"]["cell"]
        self.distribute_a_material()

    def around_a_ball(self, regions, centre):
        self.centre, self.ball = np.array(centre), self.model.surface("sphere", *centre, BALL)
        self.ball_cell = self.model.cell(-self.ball, self.materials[0])
        for where in regions:
            self.cut(region(where, self.ball), 0, SIZE, 0, cuts=2 if len(regions) == 1 else 1)

    def core(self):
        """Lattices that fit their cells exactly, so that walls and tiles' edges coincide."""
        dice, self.centre = self.dice, np.zeros(3)
        pins = [self.pin(0.5 + 0.05 * i, self.materials[i]) for i in range(3)]
        assemblies = []
        for _ in range(2):
            tiles = np.reshape(dice.each_of([pins[0], *pins], 9), (3, 3))
            assemblies.append(self.wrapped(self.tiled(tiles, [-2.1, -2.1], [1.4, 1.4])))
        rank = dice.choice([2, 3])
        tiles = np.reshape(dice.each_of(assemblies, 2**rank), [2] * rank)
        where = Domains(dice, self.model).slabs("xyz"[:rank], ends=(-4.2, 4.2))
        # OpenMC loses particles at a periodic wall on the edge of a lattice that has no outer.
        outer = self.outer(1) if "periodic" in self.model.xml() else None
        self.fill(where, 0, self.tiled(tiles, [-4.2] * rank, [4.2] * rank, outer=outer))

    def pin(self, radius, material):
        universe = self.model.universe()
        inner, outer = (self.model.surface("z-cylinder", 0, 0, r) for r in (radius, radius + 0.06))
        self.model.cell(-inner, material, universe=universe)
        self.leaf(region(inner, -outer), universe)
        self.model.cell(outer, self.materials[-1], universe=universe)
        return universe

    def tiled(self, tiles, lower_left, pitch, **keys):
        lattice = self.model.lattice(tiles, lower_left, pitch, **keys)
        self.holds[lattice] = list(np.ravel(tiles))
        return lattice

    def wrapped(self, lattice):
        universe = self.model.universe()
        self.fill(None, universe, lattice)
        return universe

    def fill(self, where, universe, inner, **keys):
        self.holds[universe].append(inner)
        self.model.cell(where, fill=inner, universe=universe, **keys)

    def leaf(self, where, universe):
        is_void = self.dice.chance(self.void_chance)
        self.model.cell(
            where, None if is_void else self.dice.choice(self.materials), None, universe
        )

    def half_space(self, size):
        dice = self.dice
        kind, centre = dice.choice(SURFACE_KINDS), dice.several(3, -0.4 * size, 0.4 * size)
        radius = dice.between(0.4 * size, 0.8 * size)
        numbers = {
            "cylinder": [*centre[:2], radius],
            "sphere": [*centre, radius],
            "cone": [*centre, dice.between(0.3, 2)],
            "plane": [*dice.several(3, -1, 1), centre[0]] if kind == "plane" else centre[:1],
            "quadric": [*dice.several(3, -0.5, 1.5), *dice.several(6, -1, 1), -radius * radius],
        }
        return dice.choice([-1, 1]) * self.model.surface(kind, *numbers[kind.split("-")[-1]])

    def shape(self, size):
        if self.dice.chance(0.55):
            return self.half_space(size)
        parts = self.shape(size), self.half_space(size)
        return union(*parts) if self.dice.chance(0.5) else region(*parts)

    def cut(self, where, universe, size, depth, cuts):
        if cuts == 0:
            return self.furnish(where, universe, size, depth)
        shape = self.shape(size)
        for side in (shape, -shape if isinstance(shape, int) else outside(shape)):
            part = region(side) if where is None else region(where, side)
            self.cut(part, universe, size, depth, self.dice.randrange(cuts))

    def furnish(self, where, universe, size, depth):
        dice = self.dice
        if not dice.chance([0.7, 0.25, 0.1, 0][depth]):
            return self.leaf(where, universe)
        inner = dice.choice([self.universe, self.rectangles, self.hexagons])(size, depth + 1)
        keys = {}
        if dice.chance(0.5):
            keys["translation"] = dice.several(3, -0.3 * size, 0.3 * size)
        if dice.chance(0.4):
            angles = [dice.several(3, -180, 180), [0, 0, dice.between(0, 90)], [90, 0, 180]]
            keys["rotation"] = dice.choice(angles)
        self.fill(where, universe, inner, **keys)

    def universe(self, size, depth):
        """It fills all of space. Some are used again, elsewhere."""
        if self.made[depth] and self.dice.chance(0.3):
            return self.dice.choice(self.made[depth])
        universe = self.model.universe()
        self.cut(None, universe, size, depth, self.dice.choice([1, 1, 2]))
        self.made[depth].append(universe)
        return universe

    def tiles(self, count, pitch, depth):
        return self.dice.each_of(
            [self.universe(pitch / 2, depth) for _ in range(min(count, 2))], count
        )

    def outer(self, pitch):
        """OpenMC gives no instance numbers in an outer universe, so it is used nowhere else."""
        self.outers.append(self.model.universe())
        self.cut(None, self.outers[-1], pitch / 2, 3, self.dice.randrange(2))
        return self.outers[-1]

    def rectangles(self, size, depth):
        dice = self.dice
        counts = np.array([dice.randint(1, 4) for _ in range(dice.choice([2, 3]))])
        pitch = np.array(dice.several(len(counts), 0.4 * size, 0.7 * size))
        tiles = np.reshape(self.tiles(counts.prod(), pitch[0], depth), counts[::-1])
        corner = np.round(-counts * pitch / 2 + dice.several(len(counts), -0.2, 0.2), 4)
        return self.tiled(tiles, corner, pitch, outer=self.outer(pitch[0]))

    def hexagons(self, size, depth):
        dice = self.dice
        rings, layers = dice.randint(1, 3), dice.choice([None, None, 1, 2, 3])
        pitch = dice.several(2 if layers else 1, 0.4 * size, 0.6 * size)
        tiles = self.tiles((3 * rings * (rings - 1) + 1) * (layers or 1), pitch[0], depth)
        keys = {"n_axial": layers, "orientation": dice.choice("xy"), "outer": self.outer(pitch[0])}
        centre = dice.several(len(pitch) + 1, -0.3, 0.3)
        lattice = self.model.hex_lattice(tiles, rings, centre, pitch, **keys)
        self.holds[lattice] = tiles
        return lattice

    def instances(self, universe=0):
        """How often each universe occurs, outer ones aside."""
        counts = Counter([universe])
        for inner in self.holds[universe]:
            counts += self.instances(inner)
        return counts

    def repeated_cells(self):
        counts = self.instances()
        return [(c, counts[c["universe"]]) for c in self.cells if 1 < counts[c["universe"]] < 80]

    def distribute_a_material(self):
        filled = [pair for pair in self.repeated_cells() if "material" in pair[0]]
        if filled and self.dice.chance(0.4):
            cell, count = self.dice.choice(filled)
            cell["material"] = self.dice.choices(self.materials, k=count)


def random_mesh(dice, model, kinds=MESH_KINDS, **keys):
    """Returns its ID and its number of bins."""
    kind = dice.choice(kinds)
    sizes = [dice.randint(1, 3) for _ in range(3)]
    if kind == "regular":
        rank = dice.choice([2, 3, 3])
        corners = dice.several(rank, -6, -2), dice.several(rank, 2, 6)
        return model.mesh(*corners, sizes[:rank], **keys), math.prod(sizes[:rank])
    line, radius = dice.several(1, -5, -2) + dice.several(1, 2, 5), (dice.choice([0, 0.7]), 4.5)
    turn = dice.choice([(0, 2 * math.pi), (0.5, 5)])
    spans = {
        "rectilinear": {"x": line, "y": line, "z": line},
        "cylindrical": {"r": radius, "phi": turn, "z": line},
        "spherical": {"r": radius, "theta": dice.choice([(0, math.pi), (0.4, 2.5)]), "phi": turn},
    }[kind]
    for (axis, span), size in zip(spans.items(), sizes, strict=True):
        keys[f"{axis}_grid"] = dice.grid(size, *span)
    origin = None if kind == "rectilinear" else dice.several(3, -1, 1)
    return model.mesh(type=kind, origin=origin, **keys), math.prod(sizes)


def has_wedge_missing(mesh):
    return any(mesh.get(f"{angle}_grid", [0])[0] > 0 for angle in ("phi", "theta"))


class Sources:
    def __init__(self, dice, model, geometry):
        self.dice, self.model, self.geometry = dice, model, geometry
        for _ in range(dice.choice([1, 1, 2, 3])):
            keys = {"strength": dice.between(0.5, 3), "angle": self.angle()}
            keys["energy"] = self.energy()
            if dice.chance(0.4):
                around = box(geometry.centre - 1.8, geometry.centre + 1.8)
                model.source(around, constraints=self.constraints(keys["energy"]), **keys)
            else:
                model.source(self.space(geometry.centre), **keys)

    def table(self, low, high):
        values = [*self.dice.grid(3, low, high), *self.dice.several(4, 0.1, 1)]
        interpolation = self.dice.choice(["histogram", "linear-linear"])
        return {"type": "tabular", "interpolation": interpolation, "parameters": values}

    def line(self, low, high):
        return self.dice.choice([uniform, self.table])(low, high)

    def space(self, centre):
        dice, turn = self.dice, self.line(0, self.dice.choice([2 * math.pi, 2]))
        radius = {"type": "powerlaw", "parameters": [0.2, 2, dice.choice([1, 2])]}
        about = {"origin": centre, "r": radius, "phi": turn}
        cloud = np.ravel([centre + dice.several(3, -0.6, 0.6) for _ in range(3)])
        lines = {axis: self.line(at - 2, at + 2) for axis, at in zip("xyz", centre, strict=True)}
        kinds = [
            point(*(centre + 0.123)),
            box([-SIZE] * 3, [SIZE] * 3),
            {"type": "cartesian", **lines},
            {"type": "cylindrical", **about, "z": discrete([-0.5, 0.7], [1, 2])},
            {"type": "spherical", **about, "cos_theta": self.line(-1, dice.choice([0.3, 1]))},
            {"type": "cloud", "coords": cloud, "strengths": [1, 2, 3]},
        ]
        return dice.choice(kinds)

    def angle(self):
        axis = self.dice.direction()
        cone = {"type": "mu-phi", "mu": self.line(-0.5, 1), "phi": uniform(0, 2 * math.pi)}
        cone["reference_uvw"] = [0, 0, 1]
        return self.dice.choice([None, {"type": "isotropic"}, beam(*axis), cone])

    def energy(self):
        dice = self.dice
        watt = {"type": "watt", "parameters": [dice.between(5e5, 2e6), 2.2e-6]}
        maxwell = {"type": "maxwell", "parameters": [dice.between(5e5, 2e6)]}
        pairs = [{"probability": 0.3, "dist": watt}, {"probability": 0.7, "dist": uniform(1, 3e6)}]
        lines = discrete([2e4, 1.2e6, 1.4e7], [0.2, 0.5, 0.3])
        mixture = {"type": "mixture", "pair": pairs}
        return dice.choice([None, watt, maxwell, mixture, lines, self.line(1e3, 6e6)])

    def constraints(self, energy):
        geometry, kinds = self.geometry, [{"fissionable": True}]
        kinds.append({"domain_type": "material", "domain_ids": geometry.materials[:2]})
        if geometry.ball:
            cells = {geometry.ball_cell, self.dice.choice(geometry.cells)["id"]}
            kinds.append({"domain_type": "cell", "domain_ids": sorted(cells)})
        else:
            kinds.append({"domain_type": "universe", "domain_ids": [1, 2]})
        bounds = {"energy_bounds": [3e5, 4e6]} if self.dice.chance(0.4) else {}
        return self.dice.choice(kinds) | bounds


class Tallies:
    def __init__(self, dice, model, geometry, materials, names_track_length):
        self.dice, self.model, self.geometry, self.materials = dice, model, geometry, materials
        self.names_track_length = names_track_length
        fills = {m for cell in geometry.cells for m in np.ravel(cell.get("material", [])).tolist()}
        self.has_void, self.used = "void" in fills, fills - {"void"}
        self.volume_tally("material", self.groups("energy"))
        for kind in [
            "mesh",
            *dice.sample(["cell", "universe", "distribcell", "mesh", "material"], 3),
        ]:
            others = [self.groups("energy", 2), self.place("material"), self.place("universe")]
            self.volume_tally(kind, *dice.sample(others, dice.choice([0, 0, 1])))
        self.outgoing_tally()
        self.currents()

    def groups(self, kind, most=5):
        edges = self.model.edges
        inner = self.dice.sample(range(1, len(edges) - 1), min(most - 1, len(edges) - 2))
        return self.model.filter(kind, *edges[[0, *sorted(inner), -1]])

    def place(self, kind):
        dice, geometry = self.dice, self.geometry
        if kind == "mesh":
            moved = dice.several(3, -1, 1) if dice.chance(0.2) else None
            return self.model.filter(kind, random_mesh(dice, self.model)[0], translation=moved)
        if kind == "distribcell":
            repeated = [cell for cell, _ in geometry.repeated_cells()] or geometry.cells[:1]
            return self.model.filter(kind, dice.choice(repeated)["id"])
        if kind == "material":
            members = sorted(self.used)
        else:
            members = sorted(
                {cell["id" if kind == "cell" else "universe"] for cell in geometry.cells}
            )
        return self.model.filter(kind, *dice.sample(members, min(len(members), 8)))

    def sound_scores(self, kind, estimator):
        """Those that OpenMC gets right."""
        unsound, may_be_void = [], self.has_void and kind != "material"
        if estimator in (None, "tracklength"):
            unsound += REACTIONS * may_be_void  # it crashes
        elif self.model.settings.get("survival_biasing"):
            unsound += REACTIONS[2:]  # after a lost roulette it reads the outgoing group's data
        if estimator == "collision" and may_be_void:
            unsound += ["flux"]  # it sees none there, where delta tracking does
        if estimator == "analog" and self.materials.has_multiplicity:
            unsound += ["nu-scatter"]  # it leaves the multiplicity out
        if estimator == "analog" and "create_fission_neutrons" in self.model.settings:
            unsound += ["nu-fission"]  # it counts only the neutrons that it banks
        formats = [data["scatter_format"] for data in self.model.library.values()]
        if estimator != "analog" and "histogram" in formats:
            unsound += ["scatter", "nu-scatter"]  # it multiplies them by half the number of bins
        return [score for score in ["flux", *REACTIONS] if score not in unsound]

    def volume_tally(self, kind, *others):
        filters = [self.place(kind), *others]
        estimators = ["collision", "analog", None, None, "tracklength"]
        if kind == "mesh" and has_wedge_missing(self.model.parts["tallies"]["mesh"][-1]):
            estimators = estimators[:2]  # OpenMC misses tracks that enter through the wedge
        estimator = self.dice.choice(estimators)
        scores = " ".join(self.dice.some(self.sound_scores(kind, estimator), 3))
        self.dice.shuffle(filters)
        if estimator == "tracklength" and not self.names_track_length:
            estimator = None
        keys = {"estimator": estimator}
        if "flux" not in scores and estimator != "analog" and self.dice.chance(0.5):
            used = [m for m in self.model.parts["materials"]["material"] if m["id"] in self.used]
            mixed = [
                nuclide["name"] for material in used for nuclide in material.get("nuclide", [])
            ]
            keys["nuclides"] = [*mixed[:2], "total"]  # OpenMC crashes on one that no cell holds
        self.model.tally(scores, *filters, **keys)

    def outgoing_tally(self):
        sound = self.sound_scores("material", "analog")
        scores = ["scatter", *(score for score in ("nu-scatter", "nu-fission") if score in sound)]
        filters = self.groups("energy", 3), self.groups("energyout", 3)
        self.model.tally(" ".join(self.dice.some(scores, 2)), *filters)

    def currents(self):
        dice, model = self.dice, self.model
        # OpenMC's currents do not balance on a round mesh, by a wall that has an albedo, or if
        # windows are checked at surfaces.
        checks_at_surfaces = model.settings.get("weight_window_checkpoints", {}).get("surface")
        if dice.chance(0.7) and "albedo" not in model.xml() and not checks_at_surfaces:
            mesh, _ = random_mesh(dice, model, MESH_KINDS[:3])
            model.tally("current", model.filter("meshsurface", mesh))
        surfaces = model.parts["geometry"]["surface"]
        crossed = [s["id"] for s in surfaces if s.get("boundary") == "vacuum"]
        crossed += [self.geometry.ball] if self.geometry.ball else []
        if crossed and dice.chance(0.5):
            model.tally("current", model.filter("surface", *crossed), self.groups("energy", 2))


def reduce_variance(dice, model):
    if dice.chance(0.3):
        model.settings["survival_biasing"] = True
        if dice.chance(0.5):
            model.settings["cutoff"] = {"weight": 0.1, "weight_avg": 0.4}
    if dice.chance(0.3):
        mesh, bins = random_mesh(dice, model, part="settings")
        bounds = dice.choice([[0, 2e7], [0, 9e5, 2e7]])
        lower = [dice.choice([-1, 0.1, 0.2, 0.4, 0.6]) for _ in range(bins * (len(bounds) - 1))]
        model.windows(mesh, lower, 4, energy_bounds=bounds, survival_ratio=2, max_split=5)
        model.settings["weight_window_checkpoints"] = {
            "collision": True,
            "surface": dice.chance(0.5),
        }


def random_settings(dice):
    settings = {"particles": 2500, "batches": 50}
    if dice.chance(0.4):
        generations = dice.choice([1, 1, 2])
        settings = {"particles": 2500 // generations, "batches": 65, "inactive": 15}
        settings["generations_per_batch"] = generations
    elif dice.chance(0.15):
        settings["create_fission_neutrons"] = False
    if dice.chance(0.3):
        tables = [{"enable": False}, {"enable": True, "num_points": 9}]
        settings["tabular_legendre"] = dice.choice(tables)
    return settings


def random_model(seed, names_track_length=True):
    """Without `names_track_length`, the same model can be run with delta tracking."""
    dice = Dice(seed)
    groups = dice.choice([1, 2, 2, 3, 4, 7, 12, 30])
    edges = [0, *(round(2e7 * 0.002 ** (g / groups), -2) for g in reversed(range(groups)))]
    model = Model(edges=edges, delayed_groups=2 * dice.chance(0.15), **random_settings(dice))
    materials = Materials(dice, model)
    kinds = [*DOMAINS, "core"]
    geometry = Geometry(dice, model, materials.ids, kinds[seed % len(kinds)])
    Sources(dice, model, geometry)
    reduce_variance(dice, model)
    Tallies(dice, model, geometry, materials, names_track_length)
    return model


if __name__ == "__main__":
    random_model(int(sys.argv[1])).write(sys.argv[2])
