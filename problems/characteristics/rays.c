/* rays.c - polar angles, the stack of rays over a track, and the strands that sweeps share out. */
#include "problems/characteristics/layout.h"

enum {
    STRAND_SEGMENTS = 2048, /* a strand ends with the track that takes it past this */
    NEWTON_STEPS = 8
};

/* The sines and weights that fit the Bickley function best, for 1, 2 and 3 angles (Yamamoto,
 * Tabuchi and others, J. Nucl. Sci. Technol. 44, 2007). */
static const double fitted[3][3][2] = {
    {{0.798184, 1}},
    {{0.363900, 0.212854}, {0.899900, 0.787146}},
    {{0.166648, 0.046233}, {0.537707, 0.283619}, {0.932954, 0.670148}}};

/* Gauss and Legendre's rule over a hemisphere. In the angle itself it converges faster. In 3D it is
 * in the cosine, since rays very near the axis would cross every layer in each segment. */
static void gauss_point(int count, int index, bool is_3d, double *sine, double *weight)
{
    double x = cv_heading_at(M_PI * (index + 0.75) / (count + 0.5)).x, slope = 1;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double value = x, before = 1;
        for (int n = 2; n <= count; n++) {
            const double next = ((2 * n - 1) * x * value - (n - 1) * before) / n;
            before = value;
            value = next;
        }
        slope = count * (x * value - before) / (x * x - 1);
        x -= value / slope;
    }
    *sine = is_3d ? cv_sine_of((1 + x) / 2) : cv_heading_at(M_PI / 4 * (1 - x)).y;
    *weight = (is_3d ? 1 : *sine) / ((1 - x * x) * slope * slope);
}

static void set_polar_angles(int count, bool is_3d, cv_moc *m)
{
    double sines[CV_MAX_POLAR], weights[CV_MAX_POLAR], sum = 0;
    for (int p = 0; p < count; p++) {
        if (count > 3) {
            gauss_point(count, p, is_3d, &sines[p], &weights[p]);
        } else {
            sines[p] = fitted[count - 1][p][0];
            weights[p] = fitted[count - 1][p][1];
        }
        sum += weights[p];
    }
    for (int p = 0; p < count; p++)
        m->polar[p] = (cv_polar){(float)(weights[p] / sum), (float)sines[p], (float)(1 / sines[p]),
                                 cv_sine_of(sines[p]) / sines[p]};
    m->polar_count = (uint32_t)count;
}

/* Returns the height that a ray stands for, times its share of up and down. */
static double set_stack(cv_layout *layout)
{
    const cv_frame *frame = &layout->plan->frame;
    cv_moc *m = &layout->tables;
    double *edges = cv_product(layout->shop, frame->layers + 1, sizeof *edges);
    for (size_t i = 0; i <= frame->layers; i++)
        edges[i] = frame->rank == 3 ? frame->layer_edges[i] - frame->low[2] : (double)i;
    m->z_edges = edges;
    m->layers = (uint32_t)frame->layers;
    m->regions = (uint64_t)m->columns * m->layers;
    m->rays = 1;
    if (frame->rank < 3)
        return 1;
    const cv_boundary *faces =
        layout->plan->neutronics->geometry.boundaries.list + 2 * (size_t)frame->axis[2];
    for (int end = 0; end < 2; end++)
        m->z_albedo[end] = faces[end].condition > CV_VACUUM ? (float)faces[end].albedo : 0;
    m->is_periodic_in_z = faces->condition == CV_PERIODIC;
    m->rays = 2 * (uint32_t)fmax(1, ceil(edges[m->layers] / layout->plan->axial_spacing - 1e-6));
    return edges[m->layers] / m->rays;
}

/* The flux that passes between two strands has an entry for each way. */
static void join(cv_moc *m, cv_strand *before, cv_strand *after)
{
    before->outflow[0] = after->inflow[0] = m->flow_count++;
    after->outflow[1] = before->inflow[1] = m->flow_count++;
}

/* Returns the track after the chain. Phases step by the golden ratio, so that the rays of
 * neighbouring chains fall between each other. */
static uint32_t cut_chain(cv_layout *layout, uint32_t track, double height, cv_strand *strands)
{
    cv_moc *m = &layout->tables;
    const double turns = 0.6180339887498949 * m->strand_count + 0.5;
    cv_strand *first = strands + m->strand_count, *last = NULL;
    double reach = 0;
    for (size_t held = STRAND_SEGMENTS;; track++) {
        const cv_chord *chord = &layout->chords[track];
        if (held >= STRAND_SEGMENTS) {
            last = strands + m->strand_count++;
            *last = (cv_strand){.first_track = track,
                                .inflow = {CV_NO_INDEX, CV_NO_INDEX},
                                .outflow = {CV_NO_INDEX, CV_NO_INDEX},
                                .weight = (float)(chord->weight * height),
                                .reach = {reach},
                                .phase = turns - floor(turns)};
            if (last > first)
                join(m, last - 1, last);
            held = 0;
        }
        held += m->tracks[track].segment_count;
        last->track_count++;
        last->reach[1] = reach += chord->length;
        if (chord->ends_chain)
            break;
    }
    if (layout->chords[track].closes) {
        join(m, last, first);
        last->closes[0] = first->closes[1] = true;
        for (cv_strand *strand = first; strand <= last; strand++)
            strand->cycle = reach;
    }
    return track + 1;
}

void cv_set_rays(cv_layout *layout)
{
    cv_moc *m = &layout->tables;
    set_polar_angles((int)layout->plan->polar_count / 2, layout->plan->frame.rank == 3, m);
    const double height = set_stack(layout);
    cv_strand *strands = cv_product(layout->shop, m->track_count, sizeof *strands);
    for (uint32_t track = 0; track < m->track_count;)
        track = cut_chain(layout, track, height, strands);
    m->strands = strands;
}
