/* read_lattices.c - rectangular and hexagonal lattices.
 *
 * The text lists the bottom layer first, and each layer as it is drawn, from the top row. Our tiles
 * have OpenMC's indices, so instances are numbered in the order of the table.
 */
#include "problems/neutronics/read.h"

enum {
    MAX_RINGS = 10000
};

static const double sin60 = 0x1.bb67ae8584caap-1;

static const cv_number_rule pitch_rule = {1e-6, CV_MAX_LENGTH, CV_REQUIRED,
                                          "the distances between the centres of tiles, in cm"};

static const double *read_position(cv_reader *reader, cv_node *node, const char *key, size_t rank)
{
    return cv_read_numbers(reader, node, key, rank, rank,
                           (cv_number_rule){-CV_MAX_LENGTH, CV_MAX_LENGTH, CV_REQUIRED,
                                            "x and y, and z if the lattice has layers, in cm"})
        .values;
}

static void set_pitch(cv_tiling *tiling, cv_xyz pitch)
{
    tiling->pitch = pitch;
    tiling->per_pitch = cv_xyz_of(1 / pitch.x, 1 / pitch.y, pitch.z > 0 ? 1 / pitch.z : 0);
}

/* Returns the table of universes. */
static uint32_t *read_rectangles(cv_reader *reader, cv_node *node, const cv_catalogue *universes,
                                 cv_lattice *lattice)
{
    cv_expect_keys(reader, node, "name pitch outer dimension lower_left universes");
    const cv_dimension size = cv_read_dimension(reader, node, 2);
    const size_t rank = (size_t)size.rank, nx = size.along[0], ny = size.along[1];
    const double *low = read_position(reader, node, "lower_left", rank);
    const double *pitch = cv_read_numbers(reader, node, "pitch", rank, rank, pitch_rule).values;
    lattice->tile_count = nx * ny * size.along[2];
    const uint32_t *listed = cv_read_references(reader, node, "universes", lattice->tile_count,
                                                lattice->tile_count, universes)
                                 .indices;
    uint32_t *table = cv_reader_array(reader, lattice->tile_count, sizeof *table);
    if (!table)
        return NULL;
    cv_tiling *tiling = &lattice->tiling;
    set_pitch(tiling, cv_xyz_of(pitch[0], pitch[1], rank == 3 ? pitch[2] : 0));
    tiling->first = cv_along(cv_xyz_of(low[0], low[1], rank == 3 ? low[2] : 0), tiling->pitch, 0.5);
    tiling->last = cv_xyz_of(size.along[0] - 1, size.along[1] - 1, size.along[2] - 1);
    for (size_t k = 0; k < size.along[2]; k++)
        for (size_t j = ny; j-- > 0;)
            for (size_t i = 0; i < nx; i++)
                table[(k * ny + j) * nx + i] = *listed++;
    return table;
}

/* Along x, a row of the drawing is one j. Along y, step i rises half a pitch and step j a whole
 * one, so a row is one i + 2 j. Returns what is left of the list. */
static const uint32_t *fill_hexagonal_layer(const uint32_t *listed, int radius, bool is_along_x,
                                            uint32_t *layer)
{
    const int side = 2 * radius + 1;
    for (int tile = 0; tile < side * side; tile++)
        layer[tile] = CV_NONE;
    for (int row = is_along_x ? 2 * radius : 6 * radius; row >= 0; row--)
        for (int i = 0; i < side; i++) {
            const int j = is_along_x ? row : (row - i) / 2;
            const bool is_in_row = is_along_x || i + 2 * j == row;
            if (is_in_row && j >= 0 && j < side && i + j >= radius && i + j <= 3 * radius)
                layer[j * side + i] = *listed++;
        }
    return listed;
}

static uint32_t *read_hexagons(cv_reader *reader, cv_node *node, const cv_catalogue *universes,
                               cv_lattice *lattice)
{
    cv_expect_keys(reader, node, "name pitch outer n_rings n_axial orientation center universes");
    const size_t rings = cv_read_count(
        reader, node, "n_rings",
        (cv_number_rule){1, MAX_RINGS, CV_REQUIRED, "the rings, of which the centre is the first"});
    const bool has_layers = cv_node_child(node, "n_axial");
    const cv_number_rule layer_rule = {1, CV_MAX_ALONG_AXIS, CV_REQUIRED, "the number of layers"};
    const size_t layers = has_layers ? cv_read_count(reader, node, "n_axial", layer_rule) : 1;
    const bool is_along_x = cv_read_choice(reader, node, "orientation", "y x", "y");
    const size_t rank = has_layers ? 3 : 2, side = 2 * rings - 1;
    const double *centre = read_position(reader, node, "center", rank);
    const double *pitch =
        cv_read_numbers(reader, node, "pitch", rank - 1, rank - 1, pitch_rule).values;
    const size_t count = (3 * rings * (rings - 1) + 1) * layers;
    const uint32_t *listed =
        cv_read_references(reader, node, "universes", count, count, universes).indices;
    lattice->tile_count = side * side * layers;
    uint32_t *table = cv_reader_array(reader, lattice->tile_count, sizeof *table);
    if (!table)
        return NULL;
    cv_tiling *tiling = &lattice->tiling;
    set_pitch(tiling, cv_xyz_of(pitch[0], pitch[0], has_layers ? pitch[1] : 0));
    tiling->across = is_along_x ? (cv_heading){1, 0} : (cv_heading){sin60, 0.5};
    tiling->last = cv_xyz_of((double)(side - 1), (double)(side - 1), (double)(layers - 1));
    const cv_xyz both_steps = is_along_x ? cv_xyz_of(1.5, sin60, 1) : cv_xyz_of(sin60, 1.5, 1);
    tiling->first = cv_along(cv_xyz_of(centre[0], centre[1], has_layers ? centre[2] : 0),
                             cv_times(cv_times(both_steps, tiling->pitch), tiling->last), -0.5);
    for (size_t k = 0; k < layers; k++)
        listed = fill_hexagonal_layer(listed, (int)rings - 1, is_along_x, table + k * side * side);
    return table;
}

static void read_lattice(cv_reader *reader, cv_node *node, const cv_catalogue *universes,
                         cv_lattice *lattice)
{
    lattice->is_hexagonal = cv_same_name(node->parent->key, "hex_lattices");
    lattice->universes = lattice->is_hexagonal ? read_hexagons(reader, node, universes, lattice)
                                               : read_rectangles(reader, node, universes, lattice);
    lattice->outer = cv_node_child(node, "outer")
                         ? cv_read_reference(reader, node, "outer", universes)
                         : CV_NONE;
    uint32_t *order = cv_reader_array(reader, lattice->tile_count, sizeof *order);
    lattice->order = order;
    for (uint32_t tile = 0; order && lattice->universes && tile < lattice->tile_count; tile++)
        if (lattice->universes[tile] != CV_NONE)
            order[lattice->order_count++] = tile;
}

void cv_read_lattices(cv_reader *reader, cv_node *root, cv_description *description)
{
    const cv_catalogue all = cv_read_catalogue(reader, root, "lattices hex_lattices", "lattice");
    cv_csg *csg = &description->csg;
    description->catalogues.lattices = all;
    csg->lattices = cv_reader_array(reader, all.count, sizeof *csg->lattices);
    for (size_t i = 0; i < all.count && cv_is_reading(reader); i++) {
        cv_lattice *lattice = &csg->lattices[csg->lattice_count++];
        *lattice = (cv_lattice){.node = all.nodes[i], .id = all.ids[i]};
        read_lattice(reader, all.nodes[i], &description->catalogues.universes, lattice);
    }
}
