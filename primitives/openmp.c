/* openmp.c - the primitives on a CPU.
 *
 * An array is cut into one contiguous part per thread. A short array is one part, and then no
 * OpenMP call is made at all: the event loop selects on a few hundred keys every microsecond.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/select_simd.h"

enum {
    MAX_PARTS = 256,
    MIN_PART_LENGTH = 4096, /* below this, waking a thread costs more than the work */
    ALIGNMENT = 64,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

typedef struct {
    size_t begin, end;
    int index;
} part;

/* The arguments of any one primitive, as its per-part function needs them. */
typedef struct {
    const uint32_t *keys, *values;
    uint32_t *out, *out_values;
    uint64_t *per_part;
    const double *leaves;
    double *sums;
    size_t n;
    cv_key_range range;
    cv_move move;
    convoy_vector vector;
    uint32_t shift, digit_mask;
    uint64_t *wide;
    const uint64_t *running_sums;
    cv_comb comb;
} job;

static int part_count(const convoy_executor *executor, size_t n)
{
    size_t worthwhile = n / MIN_PART_LENGTH;
    if (executor->threads == 1 || worthwhile < 2 || omp_in_parallel())
        return 1;
    return worthwhile < (size_t)executor->threads ? (int)worthwhile : executor->threads;
}

static void for_parts(int parts, size_t n, void (*work)(const job *, part), const job *j)
{
    if (parts == 1) {
        work(j, (part){0, n, 0});
        return;
    }
#pragma omp parallel for num_threads(parts) schedule(static)
    for (int p = 0; p < parts; p++)
        work(j, (part){n * (size_t)p / (size_t)parts, n * (size_t)(p + 1) / (size_t)parts, p});
}

/* Replace counts by their exclusive prefix sums, with the total after the last. */
static void scan_parts(uint64_t *counts, int parts)
{
    uint64_t total = 0;
    for (int p = 0; p < parts; p++) {
        uint64_t count = counts[p];
        counts[p] = total;
        total += count;
    }
    counts[parts] = total;
}

static void stencil_part(const job *j, part p)
{
    const cv_key_range range = j->range;
#pragma omp simd
    for (size_t i = p.begin; i < p.end; i++)
        j->out[i] = j->keys[i] - range.low <= range.span;
}

static void stencil(convoy_executor *executor, const uint32_t *keys, size_t n, cv_key_range range,
                    uint32_t *flags)
{
    const job j = {.keys = keys, .range = range, .out = flags};
    for_parts(part_count(executor, n), n, stencil_part, &j);
}

static void sum_part(const job *j, part p)
{
    uint64_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = p.begin; i < p.end; i++)
        sum += j->values[i];
    j->per_part[p.index] = sum;
}

static void reduce(convoy_executor *executor, const uint32_t *values, size_t n, uint64_t *total)
{
    uint64_t sums[MAX_PARTS + 1];
    int parts = part_count(executor, n);
    for_parts(parts, n, sum_part, &(job){.values = values, .per_part = sums});
    scan_parts(sums, parts);
    *total = sums[parts];
}

static void sum_leaves_part(const job *j, part nodes)
{
    for (size_t node = nodes.begin; node < nodes.end; node++) {
        double level[CV_SUM_LEAVES];
        for (size_t i = 0, leaf = node * CV_SUM_LEAVES; i < CV_SUM_LEAVES; i++, leaf++)
            level[i] = leaf < j->n ? j->leaves[leaf] : 0.0;
        for (size_t length = CV_SUM_LEAVES / 2; length > 0; length /= 2)
            for (size_t i = 0; i < length; i++)
                level[i] = level[2 * i] + level[2 * i + 1];
        j->sums[node] = level[0];
    }
}

static void sum_leaves(convoy_executor *executor, const double *values, size_t n, double *sums)
{
    const job j = {.leaves = values, .sums = sums, .n = n};
    size_t nodes = (n + CV_SUM_LEAVES - 1) / CV_SUM_LEAVES;
    for_parts(part_count(executor, n), nodes, sum_leaves_part, &j);
}

static void scan_part(const job *j, part p)
{
    const uint32_t *values = j->values;
    uint32_t *offsets = j->out, sum = (uint32_t)j->per_part[p.index];
#pragma GCC unroll 4
    for (size_t i = p.begin; i < p.end; i++) {
        uint32_t value = values[i];
        offsets[i] = sum;
        sum += value;
    }
}

static void sum_then_scan(convoy_executor *executor, size_t n, void (*sum)(const job *, part),
                          void (*scan_from_sum)(const job *, part), job j)
{
    uint64_t starts[MAX_PARTS + 1];
    int parts = part_count(executor, n);
    j.per_part = starts;
    starts[0] = 0;
    if (parts > 1) {
        for_parts(parts, n, sum, &j);
        scan_parts(starts, parts);
    }
    for_parts(parts, n, scan_from_sum, &j);
}

static void scan(convoy_executor *executor, const uint32_t *values, size_t n, uint32_t *offsets)
{
    sum_then_scan(executor, n, sum_part, scan_part, (job){.values = values, .out = offsets});
}

static void sum_wide_part(const job *j, part p)
{
    uint64_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = p.begin; i < p.end; i++)
        sum += j->wide[i];
    j->per_part[p.index] = sum;
}

static void accumulate_part(const job *j, part p)
{
    uint64_t *values = j->wide, sum = j->per_part[p.index];
    for (size_t i = p.begin; i < p.end; i++)
        values[i] = sum += values[i];
}

static void accumulate(convoy_executor *executor, uint64_t *values, size_t n)
{
    sum_then_scan(executor, n, sum_wide_part, accumulate_part, (job){.wide = values});
}

/* Each weight marks its first tooth, and one with none is written over by the next. A running
 * maximum then fills the gaps. Neither loop has a branch to mispredict. */
static void comb_part(const job *j, part teeth)
{
    const uint64_t *sums = j->running_sums;
    const cv_comb spacing = j->comb;
    uint32_t *map = j->out, weight = (uint32_t)cv_weight_under(sums, j->n, spacing, teeth.begin);
    const size_t last = cv_weight_under(sums, j->n, spacing, teeth.end - 1);
    memset(map + teeth.begin, 0, (teeth.end - teeth.begin) * sizeof *map);
    for (size_t i = weight; i < last; i++)
        map[cv_teeth_within(spacing, sums[i])] = (uint32_t)i + 1;
    for (size_t tooth = teeth.begin; tooth < teeth.end; tooth++)
        map[tooth] = weight = map[tooth] > weight ? map[tooth] : weight;
}

static void comb(convoy_executor *executor, const uint64_t *sums, size_t n, cv_comb spacing,
                 size_t teeth, uint32_t *map)
{
    const job j = {.running_sums = sums, .n = n, .comb = spacing, .out = map};
    for_parts(part_count(executor, teeth), teeth, comb_part, &j);
}

static void scatter_indices_part(const job *j, part p)
{
    /* Gathering the flagged indices first leaves no branch to mispredict. */
    uint32_t flagged[256];
    for (size_t begin = p.begin; begin < p.end; begin += 256) {
        size_t end = begin + 256 < p.end ? begin + 256 : p.end;
        size_t count = cv_select_serial(j->vector, j->keys, begin, end,
                                        (cv_key_range){1, UINT32_MAX - 1}, flagged);
        for (size_t i = 0; i < count; i++)
            j->out[j->values[flagged[i]]] = flagged[i];
    }
}

static void scatter_indices(convoy_executor *executor, const uint32_t *flags,
                            const uint32_t *offsets, size_t n, uint32_t *map)
{
    const job j = {.keys = flags, .values = offsets, .out = map, .vector = executor->vector};
    for_parts(part_count(executor, n), n, scatter_indices_part, &j);
}

static void select_part(const job *j, part p)
{
    j->per_part[p.index] =
        cv_select_serial(j->vector, j->keys, p.begin, p.end, j->range, j->out_values + p.begin);
}

static void join_part(const job *j, part p)
{
    size_t start = j->per_part[p.index], count = j->per_part[p.index + 1] - start;
    memcpy(j->out + start, j->out_values + p.begin, count * sizeof *j->out);
}

static void select_keys(convoy_executor *executor, const uint32_t *keys, size_t n,
                        cv_key_range range, uint32_t *map, uint64_t *count)
{
    int parts = part_count(executor, n);
    if (parts == 1) {
        *count = cv_select_serial(executor->vector, keys, 0, n, range, map);
        return;
    }
    uint64_t counts[MAX_PARTS + 1];
    job j = {.keys = keys, .range = range, .out = map, .per_part = counts};
    j.vector = executor->vector;
    j.out_values = cv_scratch_reserve(executor, &executor->inner, n * sizeof *map);
    if (!j.out_values)
        return;
    for_parts(parts, n, select_part, &j);
    scan_parts(counts, parts);
    for_parts(parts, n, join_part, &j);
    *count = counts[parts];
}

static inline void move_range(cv_move m, part p, size_t width, bool scatter)
{
    for (size_t i = p.begin; i < p.end; i++) {
        size_t from = scatter ? i : m.map[i], to = scatter ? m.map[i] : i;
        memcpy((char *)m.to + to * width, (const char *)m.from + from * width, width);
    }
}

static void move_part(const job *j, part p)
{
    /* Constant arguments give each case a loop of plain loads and stores. */
    if (j->move.scatter && j->move.width == 4)
        move_range(j->move, p, 4, true);
    else if (j->move.scatter)
        move_range(j->move, p, 8, true);
    else if (j->move.width == 4)
        move_range(j->move, p, 4, false);
    else
        move_range(j->move, p, 8, false);
}

static void move(convoy_executor *executor, cv_move m, size_t n)
{
    if (m.count && *m.count < n)
        n = *m.count;
    for_parts(part_count(executor, n), n, move_part, &(job){.move = m});
}

static void count_digits_part(const job *j, part p)
{
    uint64_t *counts = j->per_part + (size_t)p.index * DIGITS;
    memset(counts, 0, DIGITS * sizeof *counts);
    for (size_t i = p.begin; i < p.end; i++)
        counts[j->keys[i] >> j->shift & j->digit_mask]++;
}

static void place_digits_part(const job *j, part p)
{
    const job local = *j; /* stores through `out` could alias the job's own integers */
    uint64_t *next = local.per_part + (size_t)p.index * DIGITS;
    for (size_t i = p.begin; i < p.end; i++) {
        uint64_t place = next[local.keys[i] >> local.shift & local.digit_mask]++;
        local.out[place] = local.keys[i];
        local.out_values[place] = local.values[i];
    }
}

/* Offsets in order of digit first and part second, which is what makes the pass stable. */
static void scan_digits(uint64_t *counts, int parts)
{
    uint64_t total = 0;
    for (size_t digit = 0; digit < DIGITS; digit++)
        for (size_t p = 0; p < (size_t)parts; p++) {
            uint64_t count = counts[p * DIGITS + digit];
            counts[p * DIGITS + digit] = total;
            total += count;
        }
}

/* Least-significant-digit radix sort. */
static void sort(convoy_executor *executor, uint32_t *keys, uint32_t *values, size_t n,
                 int key_bits)
{
    int parts = part_count(executor, n);
    size_t counters = (size_t)parts * DIGITS;
    uint64_t *counts = cv_scratch_reserve(executor, &executor->inner, (counters + n) * 8);
    if (!counts)
        return;
    uint32_t *key_buffers[2] = {keys, (uint32_t *)(counts + counters)};
    uint32_t *value_buffers[2] = {values, key_buffers[1] + n};
    int side = 0;
    for (int shift = 0; shift < key_bits; shift += DIGIT_BITS, side = !side) {
        int bits = key_bits - shift < DIGIT_BITS ? key_bits - shift : DIGIT_BITS;
        const job j = {.keys = key_buffers[side],
                       .values = value_buffers[side],
                       .out = key_buffers[!side],
                       .out_values = value_buffers[!side],
                       .per_part = counts,
                       .shift = (uint32_t)shift,
                       .digit_mask = (1U << bits) - 1};
        for_parts(parts, n, count_digits_part, &j);
        scan_digits(counts, parts);
        for_parts(parts, n, place_digits_part, &j);
    }
    if (side) {
        memcpy(keys, key_buffers[1], n * sizeof *keys);
        memcpy(values, value_buffers[1], n * sizeof *values);
    }
}

/* calloc leaves the untouched pages of a large block unmapped, which sparse tallies rely on, and
 * has no aligned form. So over-allocate, and keep the distance in the byte before the block. */
static void *allocate(convoy_executor *executor, size_t bytes)
{
    const size_t padding = 2 * (size_t)ALIGNMENT; /* the tail keeps threads off one cache line */
    unsigned char *block = bytes < SIZE_MAX - padding ? calloc(bytes + padding, 1) : NULL;
    if (!block) {
        cv_executor_fail(executor, "out of memory: %zu bytes were needed", bytes);
        return NULL;
    }
    size_t distance = ALIGNMENT - (uintptr_t)block % ALIGNMENT;
    block[distance - 1] = (unsigned char)distance;
    return block + distance;
}

static void release(convoy_executor *executor, void *memory)
{
    (void)executor;
    unsigned char *aligned = memory;
    free(aligned - aligned[-1]);
}

static void copy(convoy_executor *executor, void *to, const void *from, size_t bytes)
{
    (void)executor;
    memcpy(to, from, bytes);
}

static void clear(convoy_executor *executor, void *memory, size_t bytes)
{
    (void)executor;
    memset(memory, 0, bytes);
}

static void nothing_to_do(convoy_executor *executor)
{
    (void)executor;
}

convoy_executor *convoy_executor_open_cpu(int threads, convoy_vector vector)
{
    static const cv_executor_ops ops = {
        nothing_to_do, nothing_to_do, allocate,        release,     copy, clear, stencil,    reduce,
        sum_leaves,    scan,          scatter_indices, select_keys, move, sort,  accumulate, comb};
    convoy_executor *executor = cv_executor_new();
    if (!executor)
        return NULL;
    executor->ops = &ops;
    threads = threads > 0 ? threads : omp_get_max_threads();
    executor->threads = threads < MAX_PARTS ? threads : MAX_PARTS;
    executor->vector = vector == CONVOY_VECTOR_AUTO ? convoy_widest_vector() : vector;
    snprintf(executor->name, sizeof executor->name, "cpu");
    if (executor->vector > convoy_widest_vector())
        cv_executor_fail(executor, "this processor lacks the vector instructions asked for");
    return executor;
}
