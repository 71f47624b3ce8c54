/* read.c - an OpenMC model as a whole: which of its elements are read, ignored and refused. */
#include "problems/neutronics/read.h"

#include "core/input/model.h"

#define READ_KEYS                                                                     \
    CV_SHARED_KEYS                                                                    \
    " particles inactive generations_per_batch run_mode energy_mode tracking search " \
    "replay cross_sections sources " CV_MODEL_COLLECTIONS " survival_biasing "        \
    "cutoff entropy_mesh max_order tabular_legendre ptables temperature_default "     \
    "temperature_method temperature_tolerance create_fission_neutrons "               \
    "create_delayed_neutrons weight_windows weight_windows_on "                       \
    "weight_window_checkpoints method moc"

/* These must have a value at which they do nothing. */
#define GUARDED_KEYS                                                                          \
    "photon_transport temperature_multipole trigger resonance_scattering free_gas_threshold " \
    "max_particle_events surface_grazing_cutoff surface_grazing_ratio"

/* None of these changes what a result converges to. They set OpenMC's output, how it spends its
 * time and memory, when it gives up, or a feature that is refused where it is turned on. */
#define IGNORED_KEYS                                                                              \
    "output verbosity state_point source_point surf_source_write collision_track trace track "    \
    "max_tracks write_initial_source volume_calc plot_seed confidence_intervals threads stride "  \
    "event_based max_particles_in_flight no_reduce log_grid_bins material_cell_offsets "          \
    "assume_separate shared_secondary_bank max_secondaries max_history_splits temperature_range " \
    "uniform_source_sampling source_rejection_fraction max_lost_particles "                       \
    "rel_max_lost_particles max_write_lost_particles keff_trigger ifp_n_generation "              \
    "electron_treatment atomic_relaxation delayed_photon_scaling use_decay_photons"

static const struct {
    const char *key, *feature;
} refused[] = {
    {"dagmc_universe", "DAGMC geometry"},
    {"derivative", "a tally derivative"},
    {"random_ray", "the random ray solver"},
    {"ufs_mesh", "the uniform fission site method"},
    {"surf_source_read", "a surface source"},
    {"properties_file", "a file of temperatures and densities"},
    {"weight_windows_file", "a file of weight windows"},
    {"weight_window_generators", "generating weight windows"},
    {"entropy", "the old form of entropy_mesh"},
};

void cv_refuse_feature(cv_reader *reader, const cv_node *mapping, const char *key,
                       const char *feature)
{
    const cv_node *node = cv_node_child(mapping, key);
    if (node && !cv_is_removal(node) && cv_is_reading(reader))
        cv_reject(reader, node, "%s: %s is not supported; remove it", cv_node_path(node).text,
                  feature);
}

static void refuse_if_on(cv_reader *reader, cv_node *mapping, const char *key, const char *feature)
{
    if (cv_node_child(mapping, key) && cv_read_flag(reader, mapping, key, false))
        cv_refuse_feature(reader, mapping, key, feature);
}

static void refuse_outside(cv_reader *reader, cv_node *mapping, const char *key, double low,
                           double high, const char *feature)
{
    if (!cv_node_child(mapping, key))
        return;
    const double value =
        cv_read_number(reader, mapping, key, (cv_number_rule){0, INFINITY, CV_REQUIRED, feature});
    if (value < low || value > high)
        cv_refuse_feature(reader, mapping, key, feature);
}

/* OpenMC itself ignores these in multigroup mode. */
static void guard_continuous_physics(cv_reader *reader, cv_node *root)
{
    refuse_if_on(reader, root, "temperature_multipole", "windowed multipole data");
    refuse_outside(reader, root, "free_gas_threshold", 400, 400, "a threshold other than 400 kT");
    cv_node *resonance = cv_node_child(root, "resonance_scattering");
    if (!resonance)
        return;
    cv_expect_keys(reader, resonance, "enable method energy_min energy_max nuclides");
    if (cv_read_flag(reader, resonance, "enable", true))
        cv_refuse_feature(reader, root, resonance->key, "resonance upscattering");
}

static void guard_settings(cv_reader *reader, cv_node *root, bool is_multigroup)
{
    refuse_if_on(reader, root, "photon_transport", "photon transport");
    refuse_outside(reader, root, "max_particle_events", 1e6, INFINITY,
                   "ending a history after less than a million events");
    refuse_outside(reader, root, "surface_grazing_cutoff", 0.001, 0.001,
                   "a cutoff other than 0.001");
    refuse_outside(reader, root, "surface_grazing_ratio", 0.5, 0.5, "a ratio other than 0.5");
    if (!is_multigroup)
        guard_continuous_physics(reader, root);
    cv_node *trigger = cv_node_child(root, "trigger");
    if (!trigger)
        return;
    cv_expect_keys(reader, trigger, "active max_batches batch_interval");
    if (cv_read_flag(reader, trigger, "active", false))
        cv_reject(reader, trigger,
                  "trigger: OpenMC's triggers are not supported; turn them off with --set "
                  "trigger.active=false, and give a relative error with --set precision=1e-3");
}

const char *cv_read_name(cv_reader *reader, cv_node *mapping)
{
    const cv_node *name = cv_node_child(mapping, "name");
    return name && name->kind == CV_SCALAR && !name->text[0]
               ? NULL
               : cv_read_text(reader, mapping, "name");
}

void cv_description_read(cv_reader *reader, cv_node *root, cv_description *description)
{
    *description = (cv_description){.entropy_mesh = CV_NONE};
    for (size_t i = 0; i < sizeof refused / sizeof refused[0]; i++)
        cv_refuse_feature(reader, root, refused[i].key, refused[i].feature);
    cv_expect_keys(reader, root, READ_KEYS " " GUARDED_KEYS " " IGNORED_KEYS);
    cv_read_run_settings(reader, root, description);
    cv_read_physics_settings(reader, root, description);
    guard_settings(reader, root, description->is_multigroup);
    if (cv_node_child(root, "sources")) {
        cv_node *sources = cv_read_list(reader, root, "sources", 0, SIZE_MAX, "the sources");
        description->sources = sources && sources->count ? sources : NULL;
    }
    cv_read_materials(reader, root, description);
    cv_read_surfaces(reader, root, description);
    cv_read_universes(reader, root, description);
    cv_read_lattices(reader, root, description);
    cv_read_cells(reader, description);
    cv_read_media(reader, description);
    cv_find_root_universe(reader, &description->csg);
    cv_read_meshes(reader, root, description);
    cv_read_tallies(reader, root, description);
    cv_read_windows(reader, root, description);
}
