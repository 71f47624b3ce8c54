"""The method of characteristics, against exact answers, symmetry and our Monte Carlo."""

import json

import h5py
import numpy as np
import pytest
from neutronics_support import EXAMPLES, Model, beam, box, point, region, union
from scipy import special
from support import ROOT, convoy, refusal, run

FUEL = {
    "total": [0.3, 1.0],
    "scatter": [[0.26, 0.02], [0.002, 0.85]],
    "nu_fission": [0.012, 0.25],
    "chi": [0.9, 0.1],
}
WATER = {"total": [0.25, 1.6], "scatter": [[0.2, 0.048], [0, 1.58]]}
COARSE = {"azimuths": 24, "polar_angles": 6}
SIN60 = np.sqrt(0.75)


def keys(**options):
    pairs = ["method=moc", *(f"moc.{key}={value}" for key, value in options.items())]
    return [word for pair in pairs for word in ("--set", pair)]


def solve(model, *arguments, **options):
    return model.run(*keys(**COARSE | options), *arguments)


def means(output, name):
    return np.array(output["results"][name]["mean"])


def eigenvalue_model(**settings):
    model = Model(groups=2, inactive=20, batches=70, particles=4000, **settings)
    model.source(point(0.3, 0.05, 0.03))
    return model, model.material(**FUEL), model.material(**WATER)


def pin(model, fuel, water, radius=0.45):
    universe, wall = model.universe(), model.surface("z-cylinder", 0, 0, radius)
    inside = model.cell(-wall, fuel, universe=universe)
    model.cell(wall, water, universe=universe)
    return universe, inside


def polygon(model, angles, distances, boundary="reflective"):
    faces = zip(np.radians(angles), distances, strict=True)
    planes = [(np.cos(angle), np.sin(angle), 0, distance) for angle, distance in faces]
    return region(*(-model.surface("plane", *plane, boundary=boundary) for plane in planes))


def assert_matches_monte_carlo(model, tolerance, **options):
    """Within 4.5 standard errors, and what a coarse discretisation is allowed."""
    ours, theirs = solve(model, **options)["results"], model.run()["results"]
    assert set(ours) == {name for name in theirs if not name.startswith("k_")}
    for name, value in ours.items():
        mean, error = np.array(theirs[name]["mean"]), np.array(theirs[name]["stderr"])
        slack = 4.5 * error + tolerance * mean + 1e-4 * mean.max()
        assert np.all(np.abs(value["mean"] - mean) <= slack), name


# ---- Exact answers ------------------------------------------------------------------------------


@pytest.mark.parametrize("groups", [1, 7, 19])
@pytest.mark.parametrize("shape", ["endless", "box", "hexagon"])
def test_an_infinite_medium_is_exact(groups, shape):
    rng = np.random.default_rng(groups)
    scatter = rng.random((groups, groups)) / groups + np.diag(rng.random(groups))
    total = scatter.sum(axis=1) + 0.01 * rng.random(groups) + 0.002
    born, chi = 1.2 * (total - scatter.sum(axis=1)), rng.dirichlet(np.ones(groups))
    model = Model(groups=groups, inactive=1)
    matter = model.material(total=total, scatter=scatter, nu_fission=born, chi=chi)
    where = {
        "endless": lambda: None,
        "box": lambda: model.planes([-1, -2, -3], [1, 2, 3], "reflective"),
        "hexagon": lambda: polygon(model, range(0, 360, 60), [1] * 6),
    }
    model.cell(where[shape](), matter)
    model.tally("flux", model.filter("energy"))
    output = solve(model, mesh=0.5)
    flux = np.linalg.solve(np.diag(total) - scatter.T, chi)
    assert means(output, "k") == pytest.approx(born @ flux, rel=1e-6)
    assert means(output, "tally_1") == pytest.approx(flux[::-1], rel=1e-6)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("source", ["linear", "flat"])
def test_flux_through_a_void_and_an_absorber_follows_exponential_integrals(axis, source):
    model = Model()
    black = model.material(total=[1], scatter=[[0]])
    at = [0, 1, 3, 5, 9, 15]
    kinds = ["vacuum", None, None, None, None, "vacuum"]
    faces = [
        model.surface(f"{'xyz'[axis]}-plane", x, boundary=b) for x, b in zip(at, kinds, strict=True)
    ]
    cells = [
        model.cell(region(low, -high), matter)
        for low, high, matter in zip(
            faces, faces[1:], [black, None, black, black, black], strict=False
        )
    ]
    model.source(box([0, 0, 0], [1, 1, 1]), strength=3)
    model.tally("flux", model.filter("cell", *cells[2:]))
    depths = np.array([0, 2, 6, 12])
    passing = 3 * (special.expn(3, depths) - special.expn(3, depths + 1)) / 2
    output = solve(model, source=source, azimuths=64, polar_angles=24)
    assert output["spatial_dimensions"] == 1
    assert means(output, "tally_1") == pytest.approx(-np.diff(passing), rel=1e-3)
    escapes = (0.5 - special.expn(3, 1)) / 2 + passing[-1] / 3
    assert means(output, "leakage") == pytest.approx(escapes, rel=1e-3)


@pytest.mark.parametrize("x", [4, 4.3])
def test_a_point_source_acts_where_it_is_and_not_at_the_middle_of_a_region(x):
    model = Model()
    model.cell(model.planes([0, 0], [8, 8], "vacuum"), model.material(total=[2], scatter=[[0]]))
    model.source(point(x, 4, 0))
    model.tally("absorption", model.filter("mesh", model.mesh([0, 0], [8, 8], [4, 1])))
    beyond = means(solve(model, mesh=1, spacing=0.02, azimuths=64, polar_angles=12), "tally_1")
    depths = 2 * np.array([x - 2, 6 - x])
    assert beyond[[0, 3]] == pytest.approx(
        (special.expn(2, depths) - special.expn(2, depths + 4)) / 2, rel=0.05
    )


def test_tracks_measure_a_pin_at_a_centre_of_symmetry():
    """With every direction at one spacing, their errors add up."""
    model = Model()
    matter = model.material(total=[1], scatter=[[0]])
    wall = model.surface("z-cylinder", 0, 0, 0.4)
    inside = model.cell(-wall, matter)
    model.cell(region(wall, polygon(model, range(0, 360, 60), [3] * 6)), matter)
    model.source(box([-4, -4, 0], [4, 4, 1]))
    model.tally("flux", model.filter("cell", inside))
    shares = [
        means(solve(model, azimuths=64, polar_angles=2, mesh=1, spacing=spacing), "tally_1")
        for spacing in (0.045, 0.05, 0.054, 0.06, 0.065)
    ]
    assert np.ravel(shares) == pytest.approx(np.pi * 0.4**2 / (36 * SIN60), rel=0.004)


def test_a_critical_cylinder_and_the_archer_slab_have_their_published_k():
    for name, k, pcm in [("sood-Ua-1-0-CY", 1, 20), ("archer-slab", 1.027185, 1)]:
        output = run(EXAMPLES / name, *keys(azimuths=64, polar_angles=16))
        assert means(output, "k") == pytest.approx(k, abs=pcm * 1e-5)


def test_a_slab_is_the_same_in_one_two_and_three_dimensions():
    ks = {}
    for cuts in ([1, 1, 1], [1, 2, 1], [2, 2, 1]):
        model, fuel, water = eigenvalue_model()
        ends = ["reflective"] * 5 + ["vacuum"]
        inside, top = model.planes([0, 0, 0], [2, 2, 16], ends), model.surface("z-plane", 10)
        model.cell(region(inside, -top), fuel)
        model.cell(region(inside, top), water)
        model.tally("flux", model.filter("mesh", model.mesh([0, 0, 0], [2, 2, 16], cuts)))
        output = solve(model, mesh=1, spacing=0.3, polar_angles=12)
        ks[output["spatial_dimensions"]] = float(means(output, "k"))
    assert [ks[2], ks[3]] == pytest.approx([ks[1]] * 2, rel=1.5e-3)


# ---- Symmetry -----------------------------------------------------------------------------------


@pytest.mark.parametrize(
    "outlines",
    [
        [([0, 90, 180, 270], [0.7] * 4), ([0, 270, 135], [0.7, 0, 0])],
        [
            (range(0, 360, 60), [0.7] * 6),
            ([0, 270, 120], [0.7, 0, 0]),
            ([0, 120, 240], [0.7, 0, 0]),
        ],
    ],
)
def test_a_pin_cell_has_the_k_of_its_wedges_and_of_its_periodic_self(outlines):
    ks = []
    for angles, distances in outlines:
        model, fuel, water = eigenvalue_model()
        model.cell(polygon(model, angles, distances), fill=pin(model, fuel, water)[0])
        ks.append(means(solve(model, mesh=0.2, spacing=0.005), "k"))
    model, fuel, water = eigenvalue_model()
    model.cell(polygon(model, *outlines[0], "periodic"), fill=pin(model, fuel, water)[0])
    faces = model.parts["geometry"]["surface"][:-1]
    for face, partner in zip(faces, np.roll(faces, len(faces) // 2), strict=True):
        face["periodic_surface_id"] = partner["id"]
    ks.append(means(solve(model, mesh=0.2, spacing=0.005), "k"))
    assert np.ptp(ks) < 4e-4


# ---- Monte Carlo --------------------------------------------------------------------------------


def assembly(height=None, ends=("reflective", "vacuum"), **settings):
    """Pins, a water hole and a void, turned and moved into a reflector."""
    model, fuel, water = eigenvalue_model(**settings)
    (rod, rod_cell), (hole, _), (tube, _) = (pin(model, m, water) for m in (fuel, water, None))
    layout = [[rod, rod, tube], [rod, hole, rod], [rod, rod, rod]]
    lattice, core = model.lattice(layout, [-1.8, -1.8], [1.2, 1.2]), model.universe()
    model.cell(None, fill=lattice, universe=core)
    walls = ["reflective", "reflective", "reflective", "vacuum", *ends]
    if height:
        outline = model.planes([-2, -2, -1], [3, 3, height], walls)
        inner = region(model.planes([-1.6, -1.7], [2, 1.9]), -model.surface("z-plane", height - 2))
    else:
        outline, inner = model.planes([-2, -2], [3, 3], walls), model.planes([-1.6, -1.7], [2, 1.9])
    model.cell(region(outline, inner), fill=core, translation=[0.2, 0.1, 0], rotation=[0, 0, 90])
    model.cell(region(outline, f"~({inner})"), water)
    model.tally("fission nu-fission", model.filter("distribcell", rod_cell))
    model.tally("flux absorption", model.filter("universe", tube, core), model.filter("energy"))
    model.tally("scatter nu-fission", model.filter("material", fuel), model.filter("energyout"))
    corners = (
        ([-2, -2, -1], [3, 2.5, height], [2, 3, 2]) if height else ([-2, -2], [3, 2.5], [2, 3])
    )
    model.tally("flux", model.filter("mesh", model.mesh(*corners)))
    return model


@pytest.mark.statistical
@pytest.mark.parametrize(
    ("height", "ends"), [(None, ()), (6, ("reflective", "vacuum")), (6, ("periodic", "periodic"))]
)
def test_an_assembly_matches_monte_carlo(height, ends):
    assert_matches_monte_carlo(
        assembly(height, ends), 0.01, mesh=0.6, spacing=0.08, azimuths=32, axial_mesh=1
    )


@pytest.mark.statistical
def test_a_hexagonal_lattice_in_a_cylinder_matches_monte_carlo():
    model, fuel, water = eigenvalue_model()
    (rod, rod_cell), (hole, _) = pin(model, fuel, water), pin(model, water, water)
    lattice = model.hex_lattice([rod, rod, hole, rod, rod, rod, rod], 2, [0, 0], [1.3], outer=hole)
    model.cell(-model.surface("z-cylinder", 0, 0, 3, boundary="vacuum"), fill=lattice)
    rings = {"r_grid": [0, 1, 3], "phi_grid": [0, 2, 2 * np.pi], "z_grid": [-1e6, 1e6]}
    model.tally(
        "flux", model.filter("mesh", model.mesh(type="cylindrical", origin=[0, 0, 0], **rings))
    )
    model.tally("fission", model.filter("distribcell", rod_cell))
    assert_matches_monte_carlo(model, 0.01, mesh=0.4, spacing=0.04)


@pytest.mark.parametrize("shape", ["hexagon", "square"])
def test_the_worth_of_a_lone_black_pin_does_not_depend_on_the_spacing(shape):
    """About nine tracks of each direction cross it, and one more would take 11% more."""
    model, fuel, water = eigenvalue_model()
    black = model.material(total=[0.4, 12], scatter=[[0.3, 0.002], [0, 0.4]])
    rod, absorber = (pin(model, material, water, 0.41)[0] for material in (fuel, black))
    if shape == "hexagon":
        pins = [*[rod] * 18, absorber, *[rod] * 18]
        lattice = model.hex_lattice(pins, 4, [0, 0], [1.3], outer=pin(model, water, water)[0])
        outline = polygon(model, range(0, 360, 60), [4.2] * 6)
    else:
        pins = [[absorber if i == j == 2 else rod for i in range(5)] for j in range(5)]
        lattice = model.lattice(pins, [-3.25] * 2, [1.3] * 2)
        outline = model.planes([-3.25] * 2, [3.25] * 2, "reflective")
    model.cell(outline, fill=lattice)
    fine, *rough = (
        means(solve(model, azimuths=48, sectors=4, spacing=spacing), "k")
        for spacing in (0.02, 0.07, 0.078, 0.085, 0.094)
    )
    assert np.abs(rough - fine).max() < 8e-4


@pytest.mark.statistical
@pytest.mark.parametrize("space", [box([0, 0, 0], [1.3, 2, 1]), point(0.4, 0.5, 0)])
def test_a_fixed_source_with_fission_an_albedo_and_a_notch_matches_monte_carlo(space):
    model = Model(groups=2, particles=5000)
    fuel = model.material(**FUEL, multiplicity=[[1.05, 1], [1, 1]], absorption=[0.03, 0.148])
    left = model.surface("x-plane", 0, boundary="reflective", albedo=0.7)
    floor = model.surface("y-plane", 0, boundary="reflective")
    right, notch_x = (model.surface("x-plane", x, boundary="vacuum") for x in (8, 4))
    top, notch_y = (model.surface("y-plane", y, boundary="vacuum") for y in (8, 4))
    model.cell(region(left, floor, -right, -top, union(-notch_x, -notch_y)), fuel)
    model.source(space, strength=5)
    model.source(box([2, 2, 0], [7, 3, 1]), group=1, strength=2)
    model.tally(
        "flux", model.filter("mesh", model.mesh([0, 0], [8, 8], [2, 2])), model.filter("energy")
    )
    assert_matches_monte_carlo(model, 0.01, mesh=0.25, spacing=0.08, azimuths=32)


@pytest.mark.long
@pytest.mark.statistical
@pytest.mark.parametrize(("name", "particles"), [("c5g7-pin", 200_000), ("archer-slab", 20_000)])
def test_the_defaults_are_within_50_pcm_of_monte_carlo(name, particles):
    k = run(EXAMPLES / name, "-n", particles)["results"]["k"]
    assert k["stderr"] < 17e-5
    assert means(run(EXAMPLES / name, *keys()), "k") == pytest.approx(k["mean"], abs=50e-5)


@pytest.mark.long
@pytest.mark.statistical
def test_c5g7_has_its_published_k_and_pin_powers():
    known = json.loads((ROOT / "test/reference/neutronics/c5g7-2d.json").read_text())["known"]
    output = run(EXAMPLES / "c5g7-2d", *keys())
    published = np.array(known["pin_power"])
    powers, published = means(output, "tally_1")[published > 0.1], published[published > 0.1]
    errors = powers / powers.sum() * published.sum() / published - 1
    assert means(output, "k") == pytest.approx(1.18655, abs=20e-5)
    assert np.sqrt(np.mean(errors**2)) < 0.003 and np.abs(errors).max() < 0.01
    assert means(run(EXAMPLES / "c5g7-3d", *keys()), "k") == pytest.approx(1.07777, abs=100e-5)


# ---- Iteration ----------------------------------------------------------------------------------

ROUGH = {"mesh": 1, "spacing": 0.3, "azimuths": 8, "axial_mesh": 2}


@pytest.mark.parametrize("height", [None, 6])
@pytest.mark.parametrize("source", ["flat", "linear"])
def test_one_digest_across_threads_and_vector_widths(height, source):
    folder, arguments = assembly(height).write(), keys(**ROUGH, polar_angles=6, source=source)
    widest = json.loads(convoy("info", "--json").stdout)["vector"]
    vectors = ["portable", "avx2", "avx512"]
    digests = {
        run(folder, *arguments, "--threads", threads, "--vector", vector)["digest"]
        for threads, vector in zip([2, 3, 1], vectors[: vectors.index(widest) + 1], strict=False)
    }
    assert digests == {run(folder, *arguments, "--threads", 1)["digest"]}


def test_acceleration_changes_the_path_and_not_the_answer():
    fast, slow = (solve(assembly(), **ROUGH, cmfd=cmfd) for cmfd in ("true", "false"))
    assert 4 * fast["iterations"] < slow["iterations"]
    for name in fast["results"]:
        assert means(slow, name) == pytest.approx(means(fast, name), rel=1e-4)


def test_the_stopping_test_allows_for_the_dominance_ratio():
    model = Model(inactive=1)
    fuel = model.material(total=[1], scatter=[[0.5]], nu_fission=[0.5])
    model.cell(model.planes([0], [30], "vacuum"), fuel)
    model.tally("flux", model.filter("mesh", model.mesh([0], [30], [5])))
    exact = means(solve(model, **ROUGH, tolerance=1e-6), "tally_1")
    output = solve(model, **ROUGH, cmfd="false", tolerance=1e-3)
    assert output["convergence_ratio"] > 0.95
    assert output["arrays"]["flux_change"][-1] < 5e-5
    assert means(output, "tally_1") == pytest.approx(exact, rel=2e-3)


def test_a_run_that_does_not_converge_is_an_error():
    arguments = ["--no-output", *keys(**ROUGH, polar_angles=2)]
    message = refusal(
        "run", assembly().write(), *arguments, "--set", "moc.max_iterations=3", status=1
    )
    assert "did not converge in 3 iterations" in message
    model = Model()
    model.cell(None, model.material(total=[1], scatter=[[0.5]], nu_fission=[0.6]))
    model.source(box([0, 0, 0], [1, 1, 1]))
    assert "critical" in refusal("run", model.write(), *arguments, status=1)


def test_a_run_can_be_stopped_while_tracks_are_traced():
    """The gap is found by tracing, but only by tracks that come after the first look."""
    model = Model()
    gap = model.surface("z-cylinder", 0.1, 0.2, 0.002)
    matter = model.material(total=[1], scatter=[[0.5]])
    model.cell(region(model.planes([-1, -1], [1, 1], "vacuum"), gap), matter)
    model.source(point(0, 0, 0))
    arguments = ["run", model.write(), "--no-output", *keys(azimuths=4, spacing=2e-5, mesh=0.01)]
    assert "stopped" in convoy(*arguments, "--threads", 1, "--max-time", 0.001, status=3).stderr


# ---- Input and output ---------------------------------------------------------------------------


def refused_model(fault):
    model = Model()
    scatter = [[[0.5, 0.2]]] if fault == "anisotropic scattering" else [[0.5]]
    matter = model.material(total=[1], scatter=scatter)
    outlines = {
        "extruded": lambda: -model.surface("sphere", 0, 0, 0, 2, boundary="vacuum"),
        "curved boundary": lambda: -model.surface("z-cylinder", 0, 0, 2, boundary="reflective"),
        "white boundary": lambda: model.planes([-1, -1], [1, 1], "white"),
        "multiples of 30": lambda: polygon(model, [0, 110, 250], [1, 1, 1]),
        "not cyclic": lambda: polygon(model, [0, 90, 180, 270, 45], [1, 1, 1, 1, 1.2345]),
        "both ends of x": lambda: model.surface("x-plane", -1, boundary="vacuum"),
    }
    where = outlines.get(fault, lambda: model.planes([-1, -1], [1, 1], "vacuum"))()
    if fault == "no cell holds":
        where = region(where, model.surface("z-cylinder", 0.5, 0.5, 0.2))
    model.cell(where, matter)
    model.source(point(0, 0, 0), angle=beam(1, 0, 0) if fault == "not isotropic" else None)
    mesh = model.mesh([-1, -1, -1], [1, 1, 1], [2, 2, 2])
    if fault == "endless":
        model.tally("flux", model.filter("mesh", mesh))
    if fault == "'current'":
        model.tally("current", model.filter("meshsurface", mesh))
    return model


@pytest.mark.parametrize(
    "fault",
    [
        "anisotropic scattering",
        "extruded",
        "curved boundary",
        "white boundary",
        "multiples of 30",
        "not cyclic",
        "both ends of x",
        "no cell holds",
        "not isotropic",
        "endless",
        "'current'",
    ],
)
def test_what_cannot_be_treated_is_refused_by_name(fault):
    assert fault in refusal("run", refused_model(fault).write(), *keys(**COARSE))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (keys(azimuths=30), "multiple of 4"),
        (keys(spaceing=0.1), "did you mean"),
        (keys(spacing=1e-5), "raise moc.spacing"),
        (["--set", "moc.rings=2"], "need method=moc"),
    ],
)
def test_bad_options_are_refused(arguments, words):
    assert words in refusal("run", EXAMPLES / "c5g7-2d", *arguments)


@pytest.mark.parametrize(
    ("space", "warns"), [(point(1, 1, 0), True), (box([0] * 3, [4] * 3), False)]
)
def test_a_small_source_in_a_thin_model_is_warned_of(space, warns):
    model = Model()
    model.cell(model.planes([0, 0], [4, 4], "vacuum"), model.material(total=[0.1], scatter=[[0]]))
    model.source(space)
    assert ("ray effects" in json.dumps(solve(model, mesh=1))) == warns


def test_a_result_can_be_neither_resumed_nor_merged():
    folder = assembly().write()
    for name in ("a.h5", "b.h5"):
        convoy("run", folder, *keys(**ROUGH, polar_angles=2), "-o", name)
    assert "cannot be resumed" in refusal("resume", "a.h5")
    assert "nothing in it to merge" in refusal("merge", "a.h5", "b.h5", "-o", "c.h5")


def test_results_are_printed_stored_and_swept():
    folder, arguments = assembly().write(), keys(**ROUGH, polar_angles=2)
    printed = convoy("run", folder, *arguments, "-o", "a.h5", "--statepoint").stdout
    assert "method of characteristics" in printed and "?" not in printed
    assert convoy("show", "a.h5").stdout.splitlines()[:8] == printed.splitlines()[:8]
    with h5py.File("a.h5") as ours, h5py.File("statepoint.2.h5") as theirs:
        assert theirs["k_combined"][:].tolist() == [ours["k"][()], 0]
        sums = theirs["tallies/tally 1/results"][:, :, 0] / theirs["n_realizations"][()]
        assert sums.ravel().tolist() == ours["tally_1"][:].tolist()
        k = ours["k"][()]
    convoy("sweep", folder, *arguments, "--vary", "moc.rings=1,2", "-o", "sweep.h5")
    with h5py.File("sweep.h5") as sweep:
        assert sweep["k"][0] == k != sweep["k"][1]
    assert "use run or sweep" in refusal("compare", folder, *arguments)


# ---- The kernel alone ---------------------------------------------------------------------------


def test_the_kernel_workload_balances_and_repeats():
    """Beside flat sources and exact exponentials. The slopes of the sources average out."""
    problem = {"problem": "moc-kernel", "segments": 30000, "groups": 20, "regions": 2000}
    outputs = [run(problem, "--threads", 1), run(problem, "--threads", 3, "--vector", "portable")]
    assert outputs[0]["digest"] == outputs[1]["digest"] != run(problem, "--seed", 2)["digest"]
    assert outputs[0]["integrations"] == 600000
    small = ["--set", "segments=100", "--set", "regions=10", "--vary", "groups=8,16"]
    convoy("sweep", ROOT / "examples/moc-kernel.yaml", *small, "-o", "sweep.h5")
    rng = np.random.default_rng(1)
    flux, scored = np.zeros(2000), 0
    for _ in range(1024):
        total, source, length = rng.random((3, 2000)) * [[1], [1], [1.4]]
        change = (source / total - flux) * -np.expm1(-total * length)
        scored += np.mean((source * length - change) / total) / (0.7 * 1024)
        flux += change
    assert means(outputs[0], "flux") == pytest.approx(scored, rel=0.02)
