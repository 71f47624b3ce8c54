/* read_media.c - what fills each instance of a cell: a material, at a temperature and a density. */
#include "core/hash.h"
#include "problems/neutronics/read.h"

/* Each list has one entry for all of a cell's instances, or one for each. */
typedef struct {
    cv_words materials;
    cv_numbers temperatures, densities;
    size_t count;
} contents;

/* An open hash table of media, in which 0 marks an empty slot. */
typedef struct {
    uint32_t *slots;
    size_t size;
} medium_table;

static contents read_contents(cv_reader *reader, cv_node *cell)
{
    contents c = {.materials =
                      cv_read_words(reader, cell, "material", 1, SIZE_MAX,
                                    "a material's ID or 'void', or one for each instance")};
    c.temperatures = cv_read_numbers(reader, cell, "temperature", 0, SIZE_MAX,
                                     (cv_number_rule){0, CV_MAX_TEMPERATURE, CV_REQUIRED, "in K"});
    c.densities = cv_read_numbers(reader, cell, "density", 0, SIZE_MAX,
                                  (cv_number_rule){1e-100, 1e100, CV_REQUIRED, "in g/cm3"});
    const size_t counts[] = {c.materials.count, c.temperatures.count, c.densities.count};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        if (counts[i] > 1 && c.count > 1 && counts[i] != c.count)
            cv_reject(reader, cell,
                      "%s has lists of %zu and of %zu; its materials, temperatures and densities "
                      "each need one entry, or one for each instance",
                      cv_node_path(cell).text, c.count, counts[i]);
        c.count = counts[i] > c.count ? counts[i] : c.count;
    }
    return c;
}

static double value_for(cv_numbers list, size_t instance, double fallback)
{
    return list.count ? list.values[list.count > 1 ? instance : 0] : fallback;
}

static uint32_t find_or_add(medium_table table, cv_description *description, cv_medium medium)
{
    uint64_t hash = cv_hash(CV_EMPTY_HASH, &medium.material, sizeof medium.material);
    hash = cv_hash(hash, &medium.temperature, sizeof medium.temperature);
    size_t slot = cv_hash(hash, &medium.cell_density, sizeof medium.cell_density) % table.size;
    for (; table.slots[slot]; slot = (slot + 1) % table.size) {
        const cv_medium *other = &description->media[table.slots[slot]];
        if (other->material == medium.material && other->temperature == medium.temperature &&
            other->cell_density == medium.cell_density)
            return table.slots[slot];
    }
    description->media[description->medium_count] = medium;
    return table.slots[slot] = (uint32_t)description->medium_count++;
}

static uint32_t medium_of(cv_reader *reader, medium_table table, cv_description *description,
                          const contents *c, size_t instance)
{
    const cv_node *cell = c->materials.node->parent;
    const char *id = c->materials.items[c->materials.count > 1 ? instance : 0];
    if (cv_same_name(id, "void")) {
        if (c->densities.count)
            cv_reject(reader, c->densities.node, "%s is void, so it cannot have a density",
                      cv_node_path(cell).text);
        return CV_VOID;
    }
    const uint32_t material =
        cv_look_up(reader, c->materials.node, &description->catalogues.materials, id);
    if (material == CV_NONE)
        return CV_VOID;
    const double temperature = description->materials[material].temperature;
    return find_or_add(table, description,
                       (cv_medium){cell, material,
                                   value_for(c->temperatures, instance, temperature),
                                   value_for(c->densities, instance, 0)});
}

void cv_read_media(cv_reader *reader, cv_description *description)
{
    const cv_csg *csg = &description->csg;
    contents *all = cv_reader_array(reader, csg->cell_count, sizeof *all);
    size_t most = CV_FIRST_MATTER;
    for (size_t c = 0; c < csg->cell_count && cv_is_reading(reader); c++) {
        if (csg->cells[c].fill_kind == CV_FILL_MEDIUM)
            all[c] = read_contents(reader, description->catalogues.cells.nodes[c]);
        most += all[c].count;
    }
    const size_t size = 2 * most + 1; /* odd, since the low bits of the hash are its weakest */
    const medium_table table = {cv_reader_array(reader, size, sizeof(uint32_t)), size};
    uint32_t *media = cv_reader_array(reader, most, sizeof *media);
    description->media = cv_reader_array(reader, most, sizeof(cv_medium));
    if (!cv_is_reading(reader))
        return;
    while (description->medium_count < CV_FIRST_MATTER)
        description->media[description->medium_count++].material = CV_NONE;
    for (size_t c = 0; c < csg->cell_count; c++) {
        csg->cells[c].media = media;
        csg->cells[c].medium_count = all[c].count;
        for (size_t i = 0; i < all[c].count && cv_is_reading(reader); i++)
            *media++ = medium_of(reader, table, description, &all[c], i);
    }
}
