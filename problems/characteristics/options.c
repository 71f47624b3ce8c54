/* options.c - the keys under `moc`. Defaults follow from the model's size and mean free path. */
#include "problems/characteristics/plan.h"
#include "problems/neutronics/probe.h"

#define MOC_KEYS                                                                             \
    "source azimuths polar_angles spacing axial_spacing rings sectors mesh axial_mesh cmfd " \
    "coarse_mesh tolerance max_iterations"

static const double most_segments = 6e7, most_tracks = 1e7, most_rays = 1e5;
static const double most_coarse_entries =
    5e7; /* in the cells' matrices, before they are coarsened */

static double extent(const cv_moc_plan *plan, int axis)
{
    return plan->frame.high[axis] - plan->frame.low[axis];
}

/* Averaging the roots keeps a little of a black absorber from setting the scale. */
static void probe_model(cv_workshop *shop, cv_moc_plan *plan)
{
    const size_t media = plan->neutronics->description.medium_count, groups = plan->groups->count;
    const cv_probe probe = cv_probe_geometry(&shop->arena, &plan->neutronics->geometry, media);
    double root = 0;
    for (size_t medium = 0; probe.share_of_medium && medium < media; medium++) {
        double most = 0;
        for (size_t g = 0; g < groups; g++)
            most = fmax(most, plan->groups->total[medium * groups + g]);
        plan->void_share +=
            most * (extent(plan, 0) + extent(plan, 1)) < 1 ? probe.share_of_medium[medium] : 0;
        root += probe.share_of_medium[medium] * sqrt(most);
    }
    plan->opacity = fmax(root * root, 1e-6);
    plan->crossings = probe.crossings_per_cm;
}

static double size_of_plane(const cv_moc_plan *plan)
{
    return plan->frame.rank == 1 ? extent(plan, 0) : sqrt(extent(plan, 0) * extent(plan, 1));
}

/* The narrowest mean bin in the plane, of any mesh with at least so many bins along an axis. */
static double finest_bin(const cv_moc_plan *plan, uint32_t bins)
{
    double finest = CV_FAR;
    for (const cv_overlay *o = plan->overlays; o < plan->overlays + plan->overlay_count; o++)
        for (int i = 0; i < 2 && i < plan->frame.rank; i++) {
            const int axis = plan->frame.axis[i];
            if (axis < (int)o->table.rank && o->table.size[axis] >= bins &&
                cv_mesh_axis(o->table.kind, axis) <= CV_AXIS_RADIUS)
                finest = fmin(finest, cv_component(o->table.width, axis));
        }
    return finest;
}

/* Lines about `width` apart, that fall on the edges of tiles where they can. */
static cv_grid grid_for(const cv_moc_plan *plan, cv_grid tiles, double width)
{
    for (int axis = 0; axis < 2; axis++) {
        const double pitch = tiles.width[axis];
        tiles.width[axis] = axis >= plan->frame.rank ? 1
                            : width < pitch          ? pitch / ceil(pitch / width - 0.05)
                                                     : pitch * floor(width / pitch + 0.05);
    }
    return tiles;
}

double cv_expected_segments(const cv_moc_plan *plan)
{
    const double size = size_of_plane(plan);
    const double length = plan->frame.rank == 1 ? size : size * size / plan->spacing;
    const double per_cm = plan->crossings + 1 / plan->mesh + 1 / finest_bin(plan, 2) + 1 / size;
    return (double)plan->azimuth_count / 2 * length * per_cm;
}

double cv_expected_integrations(const cv_moc_plan *plan)
{
    const double rays = plan->frame.rank == 3 ? 2 * extent(plan, 2) / plan->axial_spacing : 1;
    return cv_expected_segments(plan) * rays * (double)(plan->polar_count * plan->groups->count);
}

static double read_length(cv_reader *reader, cv_node *options, const char *key, double fallback,
                          const char *meaning)
{
    const double length = fmin(fmax(fallback, 1e-5), 1e9);
    return cv_read_number(reader, options, key, (cv_number_rule){1e-5, 1e9, length, meaning});
}

static size_t read_count(cv_reader *reader, cv_node *options, const char *key, size_t step,
                         cv_number_rule rule)
{
    const size_t count = cv_read_count(reader, options, key, rule);
    if (count % step)
        cv_reject(reader, cv_node_child(options, key), "moc.%s must be a multiple of %zu", key,
                  step);
    return count;
}

/* Tracks measure volumes. A small model has few pins for those errors to cancel over, and can well
 * afford closer tracks. */
static double usual_spacing(const cv_moc_plan *plan, double natural_mesh)
{
    const bool is_3d = plan->frame.rank == 3;
    const double for_mesh = fmin(fmax(natural_mesh, plan->mesh) / (is_3d ? 4 : 7), plan->mesh / 2);
    const double for_bins = finest_bin(plan, 1) / (is_3d ? 2 : 4);
    const double for_surfaces = (is_3d ? 0.6 : 0.25) / (plan->crossings + 1e-9);
    const double for_size = plan->frame.rank == 2 ? size_of_plane(plan) / 300 : CV_FAR;
    return fmin(fmin(for_mesh, for_bins), fmin(for_surfaces, for_size));
}

/* A flat source needs regions several times finer than a linear one does. */
static void read_regions(cv_reader *reader, cv_node *options, cv_moc_plan *plan)
{
    const int rank = plan->frame.rank;
    plan->is_linear = cv_read_choice(reader, options, "source", "flat linear", "linear");
    const double path = 1 / plan->opacity, fineness = plan->is_linear ? 1 : 4;
    const double natural = rank == 1 ? fmin(path / 4, size_of_plane(plan) / 64)
                                     : fmin((rank == 2 ? 1 : 3) * path, size_of_plane(plan) / 24);
    plan->pin_size = 6 * path;
    plan->mesh = read_length(reader, options, "mesh", natural / fineness,
                             "the widest source region outside pins, in cm");
    plan->spacing = read_length(reader, options, "spacing", usual_spacing(plan, natural),
                                "the distance between tracks, in cm");
    plan->rings =
        read_count(reader, options, "rings", 1,
                   (cv_number_rule){1, 100, plan->is_linear ? 1 : 5, "the rings in a pin"});
    plan->sectors = read_count(
        reader, options, "sectors", 1,
        (cv_number_rule){1, 256, rank == 3 && plan->is_linear ? 4 : 8, "the sectors in a pin"});
    const double height = rank == 3 ? fmin(6 * path, extent(plan, 2) / 16) : 1;
    plan->axial_mesh = read_length(reader, options, "axial_mesh", height / fineness,
                                   "the highest layer of source regions, in cm");
}

/* The gaps in clad pins are some 2% of a core, and need no more angles than it would without. */
bool cv_neutrons_stream(const cv_moc_plan *plan)
{
    return plan->void_share > (plan->rules.is_eigenvalue ? 0.04 : 0.005) ||
           plan->opacity * size_of_plane(plan) < 15;
}

/* A model that is quick to sweep gets more angles, and so does one in which neutrons stream. */
static void read_angles(cv_reader *reader, cv_node *options, cv_moc_plan *plan)
{
    static const size_t ladder[][2] = {{32, 6}, {64, 6}, {128, 6}, {96, 24}, {256, 32}};
    const bool is_3d = plan->frame.rank == 3;
    const double cheap = (is_3d ? 6e7 : 1e7) * (double)cv_least(plan->groups->count, CV_BLOCK);
    const bool streams = cv_neutrons_stream(plan);
    for (size_t step = sizeof ladder / sizeof *ladder; step-- > (streams ? 3u : !is_3d);) {
        plan->azimuth_count = ladder[step][0];
        plan->polar_count = ladder[step][1];
        if (cv_expected_integrations(plan) <= cheap)
            break;
    }
    plan->azimuth_count = read_count(
        reader, options, "azimuths", 4,
        (cv_number_rule){4, 4096, (double)plan->azimuth_count, "the azimuths in a whole turn"});
    plan->polar_count = read_count(reader, options, "polar_angles", 2,
                                   (cv_number_rule){2, 2 * CV_MAX_POLAR, (double)plan->polar_count,
                                                    "the polar angles, up and down together"});
}

static void read_iteration(cv_reader *reader, cv_node *options, cv_moc_plan *plan)
{
    plan->rules.is_accelerated = cv_read_flag(reader, options, "cmfd", true);
    plan->rules.tolerance =
        cv_read_number(reader, options, "tolerance",
                       (cv_number_rule){1e-6, 0.1, plan->frame.rank == 3 ? 1e-4 : 1e-5,
                                        "the relative error at which to stop iterating"});
    plan->rules.most_iterations =
        read_count(reader, options, "max_iterations", 1,
                   (cv_number_rule){1, 1e6, plan->rules.is_accelerated ? 300 : 20000,
                                    "the sweeps after which a run fails"});
    const bool is_line = plan->frame.rank == 1;
    const double size = size_of_plane(plan), groups = (double)plan->groups->count;
    const double most =
        fmax(1, most_coarse_entries / (groups * (groups + 1) * (double)plan->frame.layers));
    const double natural = fmin((is_line ? 1 : 3) / plan->opacity, size / (is_line ? 16 : 6));
    const double width =
        read_length(reader, options, "coarse_mesh",
                    fmax(fmax(natural, plan->mesh), size / (is_line ? most : sqrt(most))),
                    "the width of the acceleration's cells, in cm");
    const cv_grid tiles = cv_finest_lattice(plan);
    plan->grid = grid_for(plan, tiles, plan->mesh);
    plan->coarse_grid = grid_for(plan, tiles, width);
}

void cv_check_moc_size(cv_workshop *shop, const cv_moc_plan *plan)
{
    const double tracks =
        (double)plan->azimuth_count / 2 * (extent(plan, 0) + extent(plan, 1)) / plan->spacing;
    if (cv_expected_segments(plan) > most_segments ||
        (plan->frame.rank > 1 && tracks > most_tracks))
        cv_give_up(shop, plan->blame,
                   "method moc would trace about %.2g segments, and the limit is %.2g on %.2g "
                   "tracks; raise moc.spacing or moc.mesh, or lower moc.azimuths",
                   cv_expected_segments(plan), most_segments, most_tracks);
    if (2 * extent(plan, 2) / plan->axial_spacing > most_rays)
        cv_give_up(shop, plan->blame,
                   "over %g rays would lie over one track; raise moc.axial_spacing", most_rays);
}

void cv_read_moc_options(cv_workshop *shop, cv_node *options, cv_moc_plan *plan)
{
    cv_reader *reader = shop->reader;
    cv_expect_keys(reader, options, MOC_KEYS);
    probe_model(shop, plan);
    read_regions(reader, options, plan);
    if (!cv_is_reading(reader))
        return;
    cv_overlay_sources(shop, plan);
    cv_cut_layers(shop, plan);
    plan->axial_spacing =
        read_length(reader, options, "axial_spacing",
                    plan->frame.rank == 3 ? extent(plan, 2) / (double)plan->frame.layers : 1,
                    "the height between rays, in cm");
    read_angles(reader, options, plan);
    read_iteration(reader, options, plan);
    if (!cv_is_reading(reader))
        return;
    cv_check_moc_size(shop, plan);
    cv_heading *edges = cv_product(shop, plan->sectors + 1, sizeof *edges);
    for (size_t i = 0; i <= plan->sectors; i++)
        edges[i] =
            cv_heading_at(2 * M_PI * ((double)(i % plan->sectors) + 0.5) / (double)plan->sectors);
    plan->sector_edges = edges;
}
