"""Writing small OpenMC multigroup models, which OpenMC itself also runs, with h5py alone.

    model = Model(particles=1000, batches=20)
    fuel = model.material(total=[1], absorption=[0.4], scatter=[[0.6]], nu_fission=[0.5])
    ball = model.surface("sphere", 0, 0, 0, 5, boundary="vacuum")
    model.cell(-ball, material=fuel)
    rates = model.tally("flux absorption", model.filter("material", fuel))
    model.run("--set", "tracking=delta")["results"][f"tally_{rates}"]

Each method adds an element and returns its ID. Further keywords become the element's keys, under
OpenMC's names: a dict is a child element, and a list of dicts is several.
"""

import xml.etree.ElementTree as ET
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
from support import ROOT, run, z_scores

EXAMPLES = ROOT / "examples/neutronics"
TRACKINGS = ["surface", "delta"]
BOLTZMANN = 8.617333262e-5  # eV/K
# OpenMC's errors ignore correlation between generations. Mirror-image tallies of archer-slab, whose
# dominance ratio is 0.94, differ by this many of them, rms.
OPENMC_UNDERSTATES_BY = 1.8


def comparable_deviations(ours, theirs, widening=1.0):
    """z scores by result. A bin with few scores is far from normal, so it is left out, unless the
    other run has it so well that this one should have had many."""
    found = {}
    for name in sorted(ours.keys() & theirs.keys()):
        means, errors = (
            np.array([np.ravel(run[name][key]) for run in (ours, theirs)], float)
            for key in ("mean", "stderr")
        )
        relative = np.where(means != 0, errors / np.maximum(np.abs(means), 1e-300), np.inf)
        is_normal = (relative.max(axis=0) < 0.1) | (relative.min(axis=0) < 0.02)
        rounding = 1e-5 * means[1]  # of stored results
        z = z_scores(ours[name], means[1], np.hypot(widening * errors[1], rounding))
        found[name] = z[is_normal & np.isfinite(errors).all(axis=0)]
    return found


def summary(z):
    z = np.concatenate([np.ravel(part) for part in z])
    return f"{z.size} values, rms {np.sqrt(np.mean(z**2)):.2f}, largest {np.abs(z).max():.1f}"


def words(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (list, tuple, range, np.ndarray)):
        return " ".join(words(item) for item in value)
    return str(value)


def fill_element(element, keys, has_attributes=True):
    for key, value in keys.items():
        if isinstance(value, dict):
            fill_element(ET.SubElement(element, key), value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for item in value:
                fill_element(ET.SubElement(element, key), item)
        elif value is None:
            continue
        elif has_attributes and np.isscalar(value):
            element.set(key, words(value))
        else:
            ET.SubElement(element, key).text = words(value)


def region(*parts):
    """The intersection of half-spaces (signed surface IDs) and of other regions."""
    return " ".join(map(str, parts))


def union(*parts):
    return "(" + " | ".join(f"({part})" if " " in str(part) else str(part) for part in parts) + ")"


def outside(part):
    return f"~({part})"


def point(*xyz):
    return {"type": "point", "parameters": xyz}


def box(lower, upper):
    return {"type": "box", "parameters": [*lower, *upper]}


def discrete(values, chances=None):
    values = np.atleast_1d(values)
    return {
        "type": "discrete",
        "parameters": [*values, *(np.ones(len(values)) if chances is None else chances)],
    }


def beam(*uvw):
    return {"type": "monodirectional", "reference_uvw": uvw}


def write_scattering(group, matrix, multiplicity):
    """Rows are packed from their first group that is not zero to their last."""
    reached = [np.flatnonzero(np.any(row != 0, axis=1)) for row in matrix]
    spans = [(r[0], r[-1] + 1) if r.size else (g, g + 1) for g, r in enumerate(reached)]
    group["g_min"] = [first + 1 for first, _ in spans]
    group["g_max"] = [end for _, end in spans]
    for name, rows in (("scatter_matrix", matrix), ("multiplicity_matrix", multiplicity)):
        if rows is not None:
            packed = [np.ravel(row[slice(*span)]) for row, span in zip(rows, spans, strict=True)]
            group[name] = np.concatenate(packed).astype(float)


def write_data_set(group, scatter, scatter_format="legendre", multiplicity=None, **vectors):
    matrix = np.array(scatter, float).reshape(len(scatter), len(scatter), -1)
    vectors.setdefault("absorption", np.subtract(vectors["total"], matrix[:, :, 0].sum(axis=1)))
    is_fissionable = any("nu_fission" in name for name in vectors)
    if np.ndim(vectors.get("nu_fission")) == 1:
        vectors.setdefault("chi", np.eye(len(matrix))[0])
        vectors.setdefault("fission", np.divide(vectors["nu_fission"], 2.5))
    if "atomic_weight_ratio" in vectors:
        group.attrs["atomic_weight_ratio"] = float(vectors.pop("atomic_weight_ratio"))
    group.attrs["fissionable"] = is_fissionable
    group.attrs["order"] = matrix.shape[2] - (scatter_format == "legendre")
    group.attrs["representation"] = np.bytes_("isotropic")
    group.attrs["scatter_format"] = np.bytes_(scatter_format)
    group.attrs["scatter_shape"] = np.bytes_("[G][G'][Order]")
    group["kTs/294K"] = 294 * BOLTZMANN
    for name, values in vectors.items():
        group[f"294K/{name.replace('_', '-')}"] = np.array(values, float)
    write_scattering(group.create_group("294K/scatter_data"), matrix, multiplicity)


class Model:
    """Fixed source unless `inactive` is given. `particles` counts those of one batch."""

    def __init__(self, groups=1, edges=None, delayed_groups=0, **settings):
        self.edges = np.geomspace(1e-5, 2e7, groups + 1) if edges is None else np.array(edges)
        self.delayed_groups = delayed_groups
        self.settings = {
            "run_mode": "eigenvalue" if "inactive" in settings else "fixed source",
            "energy_mode": "multi-group",
            "particles": 1000,
            "batches": 20,
            "output": {"summary": False, "tallies": False},
            **settings,
        }
        self.library = {}
        self.parts = {"materials": {"cross_sections": ["mgxs.h5"]}, "geometry": {}, "tallies": {}}
        self.last_id = Counter()

    def new_id(self, kind):
        self.last_id[kind] += 1
        return self.last_id[kind]

    def add(self, part, tag, keys, kind=None):
        keys = {"id": self.new_id(kind or tag), **keys}
        home = self.settings if part == "settings" else self.parts[part]
        home.setdefault(tag, []).append(keys)
        return keys["id"]

    def energy(self, group):
        """An energy inside a group. Group 0 is the fastest, as in the data."""
        return float(self.edges[-group - 2] + self.edges[-group - 1]) / 2

    def data_set(self, **data):
        """`total` by group, and `scatter` by [in][out] or [in][out][order]. Optional: `absorption`
        (else what does not scatter), `nu_fission`, `fission`, `chi`, `multiplicity`,
        `scatter_format`, and any other data set of the format, with _ for -. Returns its name."""
        name = f"set{len(self.library) + 1}"
        self.library[name] = data
        return name

    def material(self, density=1.0, **data):
        """A macroscopic material, from the keywords of data_set."""
        keys = {"density": {"value": density, "units": "macro"}}
        keys["macroscopic"] = {"name": self.data_set(**data)}
        return self.add("materials", "material", keys)

    def mixture(self, amounts, density=None, units="sum", by="ao"):
        """A material by nuclide, from {the name of a data set: its amount}."""
        keys = {"density": {"value": density, "units": units}}
        keys["nuclide"] = [{"name": name, by: amount} for name, amount in amounts.items()]
        return self.add("materials", "material", keys)

    def surface(self, kind, *coefficients, **keys):
        return self.add(
            "geometry", "surface", {"type": kind, "coeffs": words(coefficients), **keys}
        )

    def planes(self, lower, upper, boundary=None, **keys):
        """The region inside a box, a prism or a slab. `boundary` is one for all, or one a face."""
        kinds = [boundary] * 6 if boundary is None or isinstance(boundary, str) else boundary
        parts = []
        for axis, ends in enumerate(zip(lower, upper, strict=True)):
            for side, at in enumerate(ends):
                face = {"boundary": kinds[2 * axis + side], **keys}
                if kinds[2 * axis] == kinds[2 * axis + 1] == "periodic":
                    face["periodic_surface_id"] = self.last_id["surface"] + (0 if side else 2)
                parts.append((1, -1)[side] * self.surface(f"{'xyz'[axis]}-plane", at, **face))
        return region(*parts)

    def universe(self):
        """An ID for cells to name. Cells that name none are in the root universe."""
        return self.new_id("universe")

    def cell(self, where=None, material=None, fill=None, universe=0, **keys):
        """A void, unless it has a material or a fill."""
        content = {"material": material or "void"} if fill is None else {"fill": fill}
        return self.add(
            "geometry", "cell", {**content, "region": where, "universe": universe, **keys}
        )

    def lattice(self, universes, lower_left, pitch, **keys):
        """`universes` is indexed by [y][x] or [z][y][x], each ascending."""
        layout = {"dimension": np.shape(universes)[::-1], "lower_left": lower_left, "pitch": pitch}
        layout["universes"] = np.flip(universes, axis=-2).ravel()
        return self.add("geometry", "lattice", {**layout, **keys}, kind="universe")

    def hex_lattice(self, universes, n_rings, center, pitch, **keys):
        """`universes` is in the file's own order."""
        layout = {"n_rings": n_rings, "center": center, "pitch": pitch, "universes": universes}
        return self.add("geometry", "hex_lattice", {**layout, **keys}, kind="universe")

    def source(self, space, group=0, **keys):
        source = {"type": "independent", "space": space, "energy": discrete(self.energy(group))}
        self.settings.setdefault("source", []).append({**source, **keys})

    def mesh(self, lower_left=None, upper_right=None, dimension=None, part="tallies", **keys):
        """Regular, unless `type` and its grids are given. Settings' meshes need part="settings"."""
        corners = {"dimension": dimension, "lower_left": lower_left, "upper_right": upper_right}
        return self.add(part, "mesh", {**corners, **keys})

    def windows(self, mesh, lower, ratio=5, **keys):
        keys = {"mesh": mesh, "particle_type": "neutron", **keys}
        keys |= {"lower_ww_bounds": np.ravel(lower), "upper_ww_bounds": ratio * np.ravel(lower)}
        return self.add("settings", "weight_windows", keys)

    def filter(self, kind, *bins, **keys):
        """An energy or energyout filter that is given no bins has one for each group."""
        return self.add("tallies", "filter", {"type": kind, "bins": bins or self.edges, **keys})

    def tally(self, scores, *filters, **keys):
        return self.add(
            "tallies", "tally", {"filters": filters or None, "scores": [scores], **keys}
        )

    def xml(self):
        root = ET.Element("model")
        for name, keys in {**self.parts, "settings": self.settings}.items():
            if keys:
                fill_element(ET.SubElement(root, name), keys, has_attributes=False)
        ET.indent(root)
        return ET.tostring(root, encoding="unicode") + "\n"

    def write(self, folder="model"):
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.xml").write_text(self.xml())
        with h5py.File(folder / "mgxs.h5", "w") as file:
            file.attrs["filetype"] = np.bytes_("mgxs")
            file.attrs["version"] = [1, 0]
            file.attrs["energy_groups"] = len(self.edges) - 1
            file.attrs["delayed_groups"] = self.delayed_groups
            file.attrs["group structure"] = self.edges.astype(float)
            for name, data in self.library.items():
                write_data_set(file.create_group(name), **data)
        return folder

    def run(self, *arguments, **options):
        """Write the model to ./model, run it on one thread, and return the JSON output."""
        return run(self.write(), "--threads", 1, *arguments, **options)
