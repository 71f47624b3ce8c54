/* Reading an OpenMC model into its description. */
#include "test/testing.h"

#include <string.h>

#include "problems/neutronics/description.h"

#define EIGENVALUE "<run_mode>eigenvalue</run_mode>"
#define FIXED_SOURCE "<run_mode>fixed source</run_mode>"
#define ONE_CELL "<cell id='1' material='1'/>"

typedef struct {
    convoy_input *input;
    cv_description description;
} model;

static model read_model(const char *geometry, const char *settings, const char *tallies)
{
    cv_arena scratch = {0};
    const char *xml = cv_arena_format(
        &scratch,
        "<model><materials cross_sections='mgxs.h5'>"
        "<material id='1'><density units='macro'/><macroscopic name='a'/></material>"
        "<material id='7' temperature='600'><density units='kg/m3' value='500'/>"
        "<nuclide name='b' wo='2'/><nuclide name='c' wo='0'/></material></materials>"
        "<geometry>%s</geometry><settings particles='1000' batches='50' energy_mode='mg'>%s"
        "</settings><tallies>%s</tallies></model>",
        geometry, settings, tallies);
    model m = {0};
    convoy_error error;
    if (convoy_input_parse(xml, NULL, &m.input, &error) != CONVOY_OK)
        fail_msg("%s", error.message);
    cv_arena_free(&scratch);
    cv_reader reader = {&m.input->arena, m.input->name, &error, CONVOY_OK, NULL};
    cv_description_read(&reader, m.input->root, &m.description);
    if (reader.status != CONVOY_OK)
        fail_msg("%s", error.message);
    return m;
}

static void assert_at(cv_xyz point, double x, double y, double z)
{
    const cv_xyz gap = cv_minus(point, cv_xyz_of(x, y, z));
    assert_close(sqrt(cv_dot(gap, gap)), 0, 1e-13);
}

TEST(each_surface_has_the_sides_of_its_equation)
{
    model m = read_model(
        ONE_CELL
        "<surface id='1' type='x-plane' coeffs='1'/><surface id='2' type='y-plane' coeffs='1'/>"
        "<surface id='3' type='z-plane' coeffs='1'/><surface id='4' type='plane' coeffs='1 2 3 4'/>"
        "<surface id='5' type='x-cylinder' coeffs='1 2 3'/>"
        "<surface id='6' type='y-cylinder' coeffs='1 2 3'/>"
        "<surface id='7' type='z-cylinder' coeffs='1 2 3'/>"
        "<surface id='8' type='sphere' coeffs='1 2 3 4'/>"
        "<surface id='9' type='x-cone' coeffs='1 2 3 4'/>"
        "<surface id='10' type='y-cone' coeffs='1 2 3 4'/>"
        "<surface id='11' type='z-cone' coeffs='1 2 3 4'/>"
        "<surface id='12' type='quadric' coeffs='1 -2 3 4 -5 6 7 8 -9 10'/>"
        "<surface id='13' type='quadric' coeffs='0 0 0 0 0 0 7 8 -9 10'/>",
        EIGENVALUE, "");
    uint64_t draws = 0;
    for (int trial = 0; trial < 1000; trial++) {
        double r[3];
        for (int axis = 0; axis < 3; axis++)
            r[axis] = 12 * next_uniform(&draws) - 5;
        const double x = r[0], y = r[1], z = r[2];
        const double xx = pow(x - 1, 2), yy = pow(y - 2, 2), zz = pow(z - 3, 2);
        const double linear = 7 * x + 8 * y - 9 * z + 10;
        const double equations[] = {x - 1,
                                    y - 1,
                                    z - 1,
                                    x + 2 * y + 3 * z - 4,
                                    pow(y - 1, 2) + pow(z - 2, 2) - 9,
                                    xx + pow(z - 2, 2) - 9,
                                    xx + yy - 9,
                                    xx + yy + zz - 16,
                                    yy + zz - 4 * xx,
                                    xx + zz - 4 * yy,
                                    xx + yy - 4 * zz,
                                    x * x - 2 * y * y + 3 * z * z + 4 * x * y - 5 * y * z +
                                        6 * x * z + linear,
                                    linear};
        for (size_t i = 0; i < COUNT(equations); i++) {
            const cv_surface *s = &m.description.csg.surfaces[i];
            assert_true((cv_form_value(&s->form, s->kind, cv_xyz_of(x, y, z)) > s->level) ==
                        (equations[i] > 0));
        }
    }
    assert_int_equal(m.description.csg.surfaces[12].kind, CV_FORM_PLANE);
    assert_at(m.description.csg.surfaces[3].form.slope, 1 / sqrt(14), 2 / sqrt(14), 3 / sqrt(14));
    convoy_input_free(m.input);
}

/* A set of the 16 ways to lie with respect to four surfaces. */
static const unsigned positive_sides[] = {0xaaaa, 0xcccc, 0xf0f0, 0xff00};

static unsigned truth_of(const cv_csg_region *region)
{
    if (region->kind == CV_HALF_SPACE)
        return positive_sides[region->surface] ^ (region->is_positive ? 0 : 0xffff);
    unsigned truth = region->kind == CV_UNION ? 0 : 0xffff;
    for (size_t i = 0; i < region->count; i++)
        truth = region->kind == CV_UNION ? truth | truth_of(&region->parts[i])
                                         : truth & truth_of(&region->parts[i]);
    return truth;
}

/* Write a random region, with only the brackets that precedence needs, and return its set. */
static unsigned write_region(FILE *text, uint64_t *draws, int depth, bool is_factor)
{
    const uint32_t form = depth ? next_below(draws, 4) : 0;
    if (form == 0) {
        const uint32_t surface = next_below(draws, 4);
        const uint32_t sign = next_below(draws, 3);
        fprintf(text, " %c%u", "- +"[sign], surface + 1);
        return positive_sides[surface] ^ (sign ? 0 : 0xffff);
    }
    const bool has_brackets = form == 1 || (form == 2 && is_factor);
    fputs(form == 1 ? "~(" : has_brackets ? "(" : "", text);
    unsigned truth = write_region(text, draws, depth - 1, form == 3);
    if (form == 1) {
        truth ^= 0xffff;
    } else if (form == 2) {
        fputc('|', text);
        truth |= write_region(text, draws, depth - 1, false);
    } else {
        truth &= write_region(text, draws, depth - 1, true);
    }
    fputs(has_brackets ? ")" : "", text);
    return truth;
}

TEST(random_regions_keep_their_meaning)
{
    uint64_t draws = 0;
    for (int trial = 0; trial < 500; trial++) {
        char *geometry = NULL;
        size_t size;
        FILE *text = open_memstream(&geometry, &size);
        for (int s = 1; s <= 4; s++)
            fprintf(text, "<surface id='%d' type='x-plane' coeffs='0'/>", s);
        fputs("<cell id='1' material='1' region='", text);
        const unsigned truth = write_region(text, &draws, 5, false);
        fputs("'/>", text);
        fclose(text);
        model m = read_model(geometry, EIGENVALUE, "");
        assert_int_equal(truth_of(&m.description.csg.cells[0].region), truth);
        convoy_input_free(m.input);
        free(geometry);
    }
}

TEST(rotations_are_those_of_openmc)
{
    model m = read_model("<cell id='1' material='1' universe='1'/>"
                         "<cell id='2' fill='1' rotation='0 0 450' translation='1 2 3'/>"
                         "<cell id='3' fill='1' rotation='10 20 30'/>"
                         "<cell id='4' fill='1' rotation='0.7071 0.7071 0 -0.7071 0.7071 0 0 0 1'/>"
                         "<cell id='5' fill='1' rotation='0 360 0'/>",
                         EIGENVALUE, "");
    const cv_cell *cells = m.description.csg.cells;
    const cv_xyz turned = cv_moved(&cells[1].to_fill, cv_xyz_of(1, 3, 3));
    assert_true(turned.x == 1 && turned.y == 0 && turned.z == 0);
    /* From openmc.Cell.rotation_matrix. */
    assert_at(cells[2].to_fill.x, 0.813797681349374, 0.543838142482326, -0.204874128702862);
    assert_at(cells[2].to_fill.y, -0.469846310392954, 0.823172944645501, 0.318795777597168);
    assert_at(cells[2].to_fill.z, 0.342020143325669, -0.163175911166535, 0.925416578398323);
    assert_at(cells[3].to_fill.y, -sqrt(0.5), sqrt(0.5), 0);
    assert_true(cells[1].is_moved && cells[2].is_moved && !cells[4].is_moved);
    convoy_input_free(m.input);
}

/* A lattice whose text lists the universes 1 to `count` in turn. */
static model read_lattice(const char *tag, const char *keys, int count)
{
    char *geometry = NULL;
    size_t size;
    FILE *text = open_memstream(&geometry, &size);
    for (int u = 1; u <= count; u++)
        fprintf(text, "<cell id='%d' material='1' universe='%d'/>", u, u);
    fprintf(text, "<cell id='999' fill='999'/><%s id='999' %s universes='", tag, keys);
    for (int u = 1; u <= count; u++)
        fprintf(text, "%d ", u);
    fputs("'/>", text);
    fclose(text);
    model m = read_model(geometry, EIGENVALUE, "");
    free(geometry);
    return m;
}

/* The ID of the universe that the kernels' walk finds centred on a point. */
static int64_t universe_at(const cv_csg *csg, double x, double y, double z)
{
    const cv_lattice *lattice = csg->lattices;
    uint64_t words[100] = {0};
    for (size_t tile = 0; tile < lattice->tile_count; tile++)
        words[tile] = lattice->universes[tile];
    const cv_graph graph = {.words = words};
    cv_walker w = {{x, y, z}, {1, 0, 0}, CV_FAR, 0};
    if (lattice->is_hexagonal)
        cv_walk_hexagons(&graph, &lattice->tiling, &w);
    else
        cv_walk_rectangles(&graph, &lattice->tiling, true, &w);
    assert_at(w.r, 0, 0, 0);
    return csg->universes[w.edge].id;
}

TEST(a_lattice_lists_its_bottom_layer_and_top_row_first)
{
    model m = read_lattice("lattice", "dimension='3 2 2' lower_left='1 2 3' pitch='2 4 6'", 12);
    for (int i = 0; i < 12; i++) {
        const int row = i / 3 % 2, layer = i / 6;
        assert_int_equal(
            universe_at(&m.description.csg, 2 + 2 * (i % 3), 8 - 4 * row, 6 + 6 * layer), i + 1);
    }
    convoy_input_free(m.input);
}

TEST(hexagonal_lattices_read_as_they_are_drawn)
{
    const double h = sqrt(3);
    const double along_y[][2] = {{0, 2}, {-h, 1}, {h, 1}, {0, 0}, {-h, -1}, {h, -1}, {0, -2}};
    const double along_x[][2] = {{-1, h}, {1, h}, {-2, 0}, {0, 0}, {2, 0}, {-1, -h}, {1, -h}};
    /* OpenMC's instances go along the first axis of the rhombus, from the bottom. */
    const int64_t order_y[] = {7, 6, 5, 4, 3, 2, 1}, order_x[] = {6, 7, 3, 4, 5, 1, 2};
    model y = read_lattice("hex_lattice", "n_rings='2' center='5 6' pitch='2'", 7);
    model x = read_lattice(
        "hex_lattice", "n_rings='2' n_axial='2' orientation='x' center='5 6 7' pitch='2 4'", 14);
    const cv_csg *csg_x = &x.description.csg, *csg_y = &y.description.csg;
    assert_true(csg_y->lattices->order_count == 7 && csg_x->lattices->order_count == 14);
    for (int i = 0; i < 7; i++) {
        assert_int_equal(universe_at(csg_y, 5 + along_y[i][0], 6 + along_y[i][1], 0), i + 1);
        assert_int_equal(universe_at(csg_x, 5 + along_x[i][0], 6 + along_x[i][1], 5), i + 1);
        assert_int_equal(universe_at(csg_x, 5 + along_x[i][0], 6 + along_x[i][1], 9), i + 8);
        assert_int_equal(csg_y->lattices->universes[csg_y->lattices->order[i]], order_y[i]);
        assert_int_equal(csg_x->lattices->universes[csg_x->lattices->order[i]], order_x[i]);
    }
    convoy_input_free(x.input);
    convoy_input_free(y.input);
}

TEST(cells_share_a_medium_when_material_and_state_agree)
{
    model m = read_model("<cell id='1' material='7 void 7 1'/>"
                         "<cell id='2' material='7' temperature='600 900'/>"
                         "<cell id='3' material='7' density='2'/>",
                         EIGENVALUE "<temperature_default>300</temperature_default>", "");
    const cv_description *d = &m.description;
    const uint32_t first[] = {2, CV_VOID, 2, 3}, second[] = {2, 4};
    assert_memory_equal(d->csg.cells[0].media, first, sizeof first);
    assert_memory_equal(d->csg.cells[1].media, second, sizeof second);
    assert_true(d->medium_count == 6 && d->media[CV_VOID].material == CV_NONE);
    assert_true(d->media[3].temperature == 300 && d->media[4].temperature == 900);
    assert_true(d->media[5].material == 1 && d->media[5].cell_density == 2);
    assert_true(d->materials[1].unit == CV_DENSITY_GRAMS && d->materials[1].density == 0.5);
    assert_true(d->materials[1].nuclide_count == 1 && d->materials[1].nuclides->is_by_weight);
    assert_int_equal(cv_description_find(d, CV_FILTER_MATERIAL, 7), 1);
    assert_int_equal(cv_description_find(d, CV_FILTER_CELL, 7), CV_NONE);
    convoy_input_free(m.input);
}

TEST(periodic_surfaces_pair_by_name_and_then_by_being_left_over)
{
    model m = read_model(
        ONE_CELL "<surface id='1' type='x-plane' coeffs='0' boundary='periodic'/>"
                 "<surface id='2' type='y-plane' coeffs='0' boundary='periodic'/>"
                 "<surface id='3' type='x-plane' coeffs='1' boundary='periodic' albedo='0.5'/>"
                 "<surface id='4' type='y-plane' coeffs='1' boundary='periodic' "
                 "periodic_surface_id='2'/>",
        EIGENVALUE, "");
    for (uint32_t s = 0; s < 4; s++) {
        assert_int_equal(m.description.csg.surfaces[s].partner, s ^ 2);
        assert_true(m.description.csg.surfaces[s].albedo == (s == 2 ? 0.5 : 1));
    }
    convoy_input_free(m.input);
}

TEST(batches_follow_the_run_mode)
{
    const struct {
        const char *settings;
        uint64_t batches, batch_size, generation_size, inactive;
    } cases[] = {
        {FIXED_SOURCE "<inactive>10</inactive>", 50, 1000, 0, 0},
        {EIGENVALUE "<inactive>10</inactive>", 40, 1000, 1000, 10},
        {"<eigenvalue><generations_per_batch>3</generations_per_batch></eigenvalue>", 50, 3000,
         1000, 0},
        {EIGENVALUE "<precision>1e-3</precision>", CV_MAX_BATCHES, 1000, 1000, 0},
        {EIGENVALUE "<precision>1e-3</precision><max_histories>99999</max_histories>", 99, 1000,
         1000, 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        model m = read_model(ONE_CELL, cases[i].settings, "");
        const cv_settings *s = &m.description.settings;
        assert_int_equal(s->batches, cases[i].batches);
        assert_int_equal(s->batch_size, cases[i].batch_size);
        assert_int_equal(s->generation_size, cases[i].generation_size);
        assert_int_equal(s->inactive, cases[i].inactive);
        convoy_input_free(m.input);
    }
}

TEST(meshes_filters_and_windows_refer_to_each_other_by_index)
{
    model m = read_model(
        ONE_CELL "<surface id='1' type='x-plane' coeffs='0'/>"
                 "<surface id='2' type='x-plane' coeffs='1'/>",
        FIXED_SOURCE
        "<mesh id='9' dimension='2' lower_left='1' width='3'/>"
        "<weight_windows id='1' mesh='9' particle_type='photon'/>"
        "<weight_windows id='2' mesh='9' particle_type='neutron' energy_bounds='0 1 2' "
        "lower_ww_bounds='1 2 3 -1' upper_ww_bounds='5 6 7 -1'/>",
        "<mesh id='9' dimension='2' lower_left='1' width='3'/>"
        "<mesh id='4' type='spherical' r_grid='0 1 2' theta_grid='0 1' phi_grid='0 1 2 3' "
        "origin='1 2 3'/><filter id='5' type='meshsurface' bins='4' translation='4 5 6'/>"
        "<filter id='6' type='surface' bins='2'/><filter id='7' type='surface' bins='1'/>"
        "<tally id='3' filters='6 5' scores='Current H3-production' estimator='track-length'/>");
    const cv_description *d = &m.description;
    const cv_mesh *line = &d->meshes[0].mesh;
    assert_true(d->mesh_count == 2 && line->rank == 1 && line->size[1] == 1);
    assert_at(cv_xyz_of(line->edges[0][0], line->edges[0][1], line->edges[0][2]), 1, 4, 7);
    assert_at(d->meshes[1].mesh.origin, 1, 2, 3);
    assert_at(d->filters[0].translation, 4, 5, 6);
    assert_true(d->filters[0].bins == 72 && d->filters[0].members[0] == 1);
    assert_true(d->windows->energy_bins == 2 && d->windows->upper[2] == 7);
    assert_true(!d->csg.surfaces[0].is_tallied && d->csg.surfaces[1].is_tallied);
    assert_true(d->tallies->filters[0] == 1 && d->tallies->estimator == CV_ESTIMATOR_TRACK_LENGTH);
    assert_string_equal(d->tallies->scores[0], "current");
    assert_string_equal(d->tallies->scores[1], "H3-production");
    assert_string_equal(d->tallies->nuclides[0], "total");
    convoy_input_free(m.input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_surface_has_the_sides_of_its_equation),
        cmocka_unit_test(random_regions_keep_their_meaning),
        cmocka_unit_test(rotations_are_those_of_openmc),
        cmocka_unit_test(a_lattice_lists_its_bottom_layer_and_top_row_first),
        cmocka_unit_test(hexagonal_lattices_read_as_they_are_drawn),
        cmocka_unit_test(cells_share_a_medium_when_material_and_state_agree),
        cmocka_unit_test(periodic_surfaces_pair_by_name_and_then_by_being_left_over),
        cmocka_unit_test(batches_follow_the_run_mode),
        cmocka_unit_test(meshes_filters_and_windows_refer_to_each_other_by_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
