/* segments.c - trace the tracks, and number the columns in the order in which they are met. */
#include "problems/characteristics/layout.h"

enum {
    MOST_SEGMENTS_IN_TRACK = 1 << 22
};

typedef struct {
    uint64_t key;
    double end; /* cm along its track */
} stretch;

/* Room for one track, which is used again for a later one. */
typedef struct {
    cv_arena *arena;
    cv_growing stretches;
    bool has_gap;
    cv_heading gap;
} tracing;

static cv_heading point_on(const cv_chord *chord, double distance)
{
    return (cv_heading){chord->start.x + chord->way.x * distance,
                        chord->start.y + chord->way.y * distance};
}

/* A sliver goes to the segment after it, or at the end of the track to the one before. */
static void trace(const cv_moc_plan *plan, const cv_chord *chord, tracing *t)
{
    t->stretches.count = 0;
    for (double at = CV_THINNEST / 8; at < chord->length && !t->arena->failed;) {
        const cv_cut cut = cv_cut_at(plan, point_on(chord, at), chord->way);
        const double from = at;
        at = cv_min(at + cv_max(cut.distance, 0x1p-46 * chord->length), chord->length);
        stretch *last =
            t->stretches.count ? (stretch *)t->stretches.items + t->stretches.count - 1 : NULL;
        if (at - from < CV_THINNEST && (last || at < chord->length))
            continue;
        if (cut.is_gap && at - from >= CV_THINNEST) {
            t->has_gap = true;
            t->gap = point_on(chord, (from + at) / 2);
            return;
        }
        if (last && last->key == cut.key)
            last->end = at;
        else
            cv_push(t->arena, &t->stretches, &(stretch){cut.key, at}, sizeof(stretch));
        t->arena->failed |= t->stretches.count > MOST_SEGMENTS_IN_TRACK;
    }
    if (t->stretches.items && t->stretches.count)
        ((stretch *)t->stretches.items)[t->stretches.count - 1].end = chord->length;
}

/* Until all are in, a segment's position is from the point at which its column was first met, which
 * is where the column's `centroid` is. */
static cv_segment *add_track(cv_layout *layout, const cv_chord *chord, const cv_growing *traced)
{
    cv_segment *segments = cv_scratch(layout->shop, traced->count, sizeof *segments);
    const stretch *stretches = traced->items;
    for (size_t i = 0; i < traced->count; i++) {
        const uint32_t number =
            cv_number_of(layout->shop, &layout->columns, &stretches[i].key, sizeof(uint64_t));
        cv_column *column = cv_column_of(layout, number);
        const double from = i ? stretches[i - 1].end : 0, length = stretches[i].end - from;
        const cv_heading middle = point_on(chord, from + length / 2);
        if (column->longest == 0)
            column->centroid = middle;
        if (length > column->longest) {
            column->longest = length;
            column->inside = middle;
        }
        const cv_segment s = segments[i] = (cv_segment){
            number, CV_NO_INDEX, (float)(length * chord->stretch),
            (float)(middle.x - column->centroid.x), (float)(middle.y - column->centroid.y)};
        const double area = 2 * chord->weight * s.length;
        column->area += area;
        column->moment.x += area * s.x;
        column->moment.y += area * s.y;
    }
    return segments;
}

typedef struct {
    cv_layout *layout;
    int threads;
    tracing *tracings;
    cv_moc_track *tracks;
    cv_segment **segments; /* by track */
} tracer;

static void trace_some(tracer *t, size_t first, size_t count)
{
    cv_layout *layout = t->layout;
    const cv_frame *frame = &layout->plan->frame;
#pragma omp parallel for schedule(dynamic) num_threads(t->threads)
    for (size_t i = 0; i < count; i++)
        trace(layout->plan, &layout->chords[first + i], &t->tracings[i]);
    for (size_t i = 0; i < count; i++) {
        const tracing *done = &t->tracings[i];
        const cv_chord *chord = &layout->chords[first + i];
        if (done->has_gap)
            cv_give_up(
                layout->shop, layout->shop->blame,
                "no cell holds a point at %c = %.9g, %c = %.9g; `convoy check` looks for gaps",
                "xyz"[frame->axis[0]], done -> gap.x, "xyz"[frame->axis[1]], done -> gap.y);
        if (done->arena->failed)
            cv_give_up(layout->shop, layout->shop->blame,
                       "a track has too many segments to hold; raise moc.mesh");
        t->segments[first + i] = add_track(layout, chord, &done->stretches);
        t->tracks[first + i] = (cv_moc_track){layout->tables.segment_count,
                                              (uint32_t)done->stretches.count,
                                              (float)(chord->way.x / chord->stretch),
                                              (float)chord->way.y,
                                              {chord->albedo[0], chord->albedo[1]}};
        layout->tables.segment_count += done->stretches.count;
    }
}

static void gather_segments(const tracer *t)
{
    cv_layout *layout = t->layout;
    cv_moc *m = &layout->tables;
    m->columns = (uint32_t)layout->columns.count;
    cv_heading *shifts = cv_scratch(layout->shop, m->columns, sizeof *shifts);
    for (size_t c = 0; c < m->columns; c++) {
        cv_column *column = cv_column_of(layout, c);
        shifts[c] = (cv_heading){column->moment.x / column->area, column->moment.y / column->area};
        column->centroid.x += shifts[c].x;
        column->centroid.y += shifts[c].y;
    }
    cv_segment *next = layout->segments = cv_product(layout->shop, m->segment_count, sizeof *next);
    for (size_t track = 0; track < m->track_count; track++)
        for (size_t i = 0; i < t->tracks[track].segment_count; i++, next++) {
            *next = t->segments[track][i];
            next->x = (float)(next->x - shifts[next->column].x);
            next->y = (float)(next->y - shifts[next->column].y);
        }
    m->segments = layout->segments;
    m->tracks = t->tracks;
}

void cv_trace_segments(cv_layout *layout, cv_moc_device *device)
{
    cv_reader *reader = layout->shop->reader;
    const size_t count = layout->tables.track_count;
    layout->columns.note_size = sizeof(cv_column);
    tracer t = {layout, device->host_threads,
                cv_scratch(layout->shop, CV_TRACKS_AT_ONCE, sizeof(tracing)),
                cv_product(layout->shop, count, sizeof(cv_moc_track)),
                (cv_segment **)cv_scratch(layout->shop, count, sizeof(cv_segment *))};
    for (size_t i = 0; i < CV_TRACKS_AT_ONCE; i++)
        t.tracings[i].arena = &layout->arenas[i];
    for (size_t first = 0; first < count; first += CV_TRACKS_AT_ONCE) {
        trace_some(&t, first, cv_least(CV_TRACKS_AT_ONCE, count - first));
        reader->status = cv_moc_check(device, 0, reader->error);
        if (reader->status != CONVOY_OK)
            return;
    }
    gather_segments(&t);
}
