/* Each primitive against a plain loop, on every executor that this machine has. */
#include "test/testing.h"

#include "primitives/executor.h"

static const size_t sizes[] = {0, 1, 2, 7, 15, 16, 17, 255, 257, 1000, 8191, 8193, 65537, 1000003};

/* One test input. Host arrays have room for n + 1, and so do their twins in executor memory. */
typedef struct {
    convoy_executor *executor;
    size_t n;
    uint32_t *keys, *expected, *host;
    uint32_t *in, *out, *spare;
    uint64_t *total;
    uint64_t draws;
} trial;

static void run_trial(convoy_executor *executor, size_t n, void (*check)(trial *))
{
    const size_t bytes = (n + 1) * sizeof(uint64_t);
    trial t = {executor,
               n,
               malloc(bytes),
               malloc(bytes),
               malloc(bytes),
               convoy_allocate(executor, bytes),
               convoy_allocate(executor, bytes),
               convoy_allocate(executor, bytes),
               convoy_allocate(executor, sizeof(uint64_t)),
               n << 24};
    const uint64_t stale = 12345;
    convoy_upload(executor, t.total, &stale, sizeof stale);
    check(&t);
    assert_null(convoy_executor_error(executor));
    void *host[] = {t.keys, t.expected, t.host}, *device[] = {t.in, t.out, t.spare, t.total};
    for (size_t i = 0; i < COUNT(host); i++)
        free(host[i]);
    for (size_t i = 0; i < COUNT(device); i++)
        convoy_release(executor, device[i]);
}

static void on_executor(convoy_executor *executor, void (*check)(trial *))
{
    for (size_t i = 0; i < COUNT(sizes); i++)
        run_trial(executor, sizes[i], check);
    convoy_executor_close(executor);
}

static void everywhere(void (*check)(trial *))
{
    for (convoy_vector vector = CONVOY_VECTOR_PORTABLE; vector <= convoy_widest_vector(); vector++)
        on_executor(convoy_executor_open_cpu(1, vector), check);
    on_executor(convoy_executor_open_cpu(3, CONVOY_VECTOR_AUTO), check);
    if (convoy_cuda_device_count(NULL) > 0)
        on_executor(convoy_executor_open_cuda(0), check);
}

static void draw_keys(trial *t, uint64_t limit)
{
    for (size_t i = 0; i < t->n; i++)
        t->keys[i] = next_below(&t->draws, limit);
    convoy_upload(t->executor, t->in, t->keys, t->n * sizeof *t->keys);
}

static void expect_array(trial *t, const void *actual, size_t words)
{
    convoy_download(t->executor, t->host, actual, words * sizeof *t->host);
    assert_memory_equal(t->host, t->expected, words * sizeof *t->host);
}

static void expect_total(trial *t, uint64_t expected)
{
    uint64_t total = 1;
    convoy_download(t->executor, &total, t->total, sizeof total);
    assert_int_equal(total, expected);
}

static void check_index_maps(trial *t)
{
    const uint32_t ranges[][2] = {{2, 2}, {1, 3}, {0, UINT32_MAX}, {9, 9}, {3, 1}};
    draw_keys(t, 5);
    for (size_t r = 0; r < COUNT(ranges); r++) {
        const uint32_t low = ranges[r][0], high = ranges[r][1];
        size_t count = 0;
        for (uint32_t i = 0; i < t->n; i++)
            if (t->keys[i] >= low && t->keys[i] <= high)
                t->expected[count++] = i;
        convoy_select(t->executor, t->in, t->n, low, high, t->out, t->total);
        expect_total(t, count);
        expect_array(t, t->out, count);

        uint32_t *flags = t->spare, *offsets = t->spare + t->n;
        convoy_clear(t->executor, t->out, t->n * sizeof *t->out);
        convoy_stencil(t->executor, t->in, t->n, low, high, flags);
        convoy_reduce(t->executor, flags, t->n, t->total);
        convoy_exclusive_scan(t->executor, flags, t->n, offsets);
        convoy_scatter_indices(t->executor, flags, offsets, t->n, t->out);
        expect_total(t, count);
        expect_array(t, t->out, count);
    }
}

static void check_sums_past_32_bits(trial *t)
{
    draw_keys(t, (uint64_t)1 << 32);
    uint64_t sum = 0;
    for (size_t i = 0; i < t->n; i++) {
        t->expected[i] = (uint32_t)sum;
        sum += t->keys[i];
    }
    convoy_reduce(t->executor, t->in, t->n, t->total);
    expect_total(t, sum);
    convoy_exclusive_scan(t->executor, t->in, t->n, t->in);
    expect_array(t, t->in, t->n);
}

static double tree_sum(const double *values, size_t begin, size_t length, size_t n)
{
    if (begin >= n || length == 1)
        return begin < n ? values[begin] : 0;
    return tree_sum(values, begin, length / 2, n) +
           tree_sum(values, begin + length / 2, length / 2, n);
}

static void check_fixed_tree(trial *t)
{
    double *values = (double *)t->keys;
    for (size_t i = 0; i < t->n; i++)
        values[i] = ldexp(next_uniform(&t->draws) - 0.5, (int)(i % 40));
    convoy_upload(t->executor, t->in, values, t->n * sizeof *values);
    convoy_reduce_double(t->executor, (const double *)t->in, t->n, (double *)t->total);
    expect_total(t, cv_bits(tree_sum(values, 0, 1 << 24, t->n)));
}

static void check_moves(trial *t)
{
    for (size_t words = 1; words <= 2; words++) {
        const size_t width = 4 * words;
        for (uint32_t i = 0; i < t->n * words; i++)
            t->expected[i] = i;
        convoy_upload(t->executor, t->spare, t->expected, t->n * width);

        draw_keys(t, 3);
        size_t kept = 0;
        for (uint32_t i = 0; i < t->n * words; i++)
            if (t->keys[i / words])
                t->expected[kept++] = i;
        convoy_compact(t->executor, t->spare, width, t->in, t->n, t->out, t->total);
        expect_total(t, kept / words);
        expect_array(t, t->out, kept);

        for (size_t i = 0; i < t->n; i++) /* a permutation, since 11 divides none of the sizes */
            t->keys[i] = (uint32_t)((11 * i + 3) % t->n);
        convoy_upload(t->executor, t->in, t->keys, t->n * sizeof *t->keys);
        for (size_t i = 0; i < t->n * words; i++)
            t->expected[i] = (uint32_t)(t->keys[i / words] * words + i % words);
        convoy_gather(t->executor, t->spare, width, t->in, t->n, t->out);
        expect_array(t, t->out, t->n * words);

        for (uint32_t i = 0; i < t->n * words; i++)
            t->expected[i] = i;
        convoy_clear(t->executor, t->spare, t->n * width);
        convoy_scatter(t->executor, t->out, width, t->in, t->n, t->spare);
        expect_array(t, t->spare, t->n * words);
    }
}

static void check_sort(trial *t)
{
    const int key_bits[] = {3, 13, 32};
    for (size_t b = 0; b < COUNT(key_bits); b++) {
        const uint32_t mask = (uint32_t)(((uint64_t)1 << key_bits[b]) - 1);
        draw_keys(t, (uint64_t)1 << 32);
        for (uint32_t i = 0; i < t->n; i++)
            t->host[i] = i;
        convoy_upload(t->executor, t->out, t->host, t->n * sizeof *t->host);
        convoy_sort_by_key(t->executor, t->in, t->out, t->n, key_bits[b]);
        convoy_download(t->executor, t->host, t->out, t->n * sizeof *t->host);
        /* Strictly rising (key, first place) pairs mean sorted, stable, and nothing lost. */
        for (size_t i = 0; i < t->n; i++) {
            t->expected[i] = t->keys[t->host[i]];
            if (i > 0)
                assert_true(((uint64_t)(t->expected[i - 1] & mask) << 32 | t->host[i - 1]) <
                            ((uint64_t)(t->expected[i] & mask) << 32 | t->host[i]));
        }
        expect_array(t, t->in, t->n);
    }
}

/* Most weights are zero, as most histories leave no site. */
static void check_comb(trial *t)
{
    if (t->n == 0)
        return;
    uint64_t *weights = (uint64_t *)t->keys, *sums = (uint64_t *)t->in, total = 0;
    for (size_t i = 0; i < t->n; i++)
        total += weights[i] = i != t->n / 2 && next_uniform(&t->draws) < 0.7
                                  ? 0
                                  : ((uint64_t)next_below(&t->draws, 1000) + 1) << 30;
    const double offsets[] = {0, 0.4, CV_JUST_BELOW_ONE};
    convoy_upload(t->executor, sums, weights, t->n * sizeof *sums);
    cv_accumulate(t->executor, sums, t->n);
    for (size_t o = 0; o < COUNT(offsets); o++) {
        const cv_comb comb = {.density = (double)t->n / (double)total, .offset = offsets[o]};
        cv_comb_through(t->executor, sums, t->n, comb, t->n, t->out);
        convoy_download(t->executor, t->host, t->out, t->n * sizeof *t->host);
        size_t tooth = 0;
        for (size_t i = 0; i < t->n; i++) {
            const size_t first = tooth;
            while (tooth < t->n && t->host[tooth] == i)
                tooth++;
            assert_close((double)(tooth - first), (double)weights[i] * comb.density,
                         weights[i] ? 1 + 1e-6 : 0);
        }
        assert_int_equal(tooth, t->n);
    }
}

TEST(a_comb_gives_each_weight_its_share_of_teeth)
{
    everywhere(check_comb);
}

TEST(select_and_its_four_steps_give_the_same_map)
{
    everywhere(check_index_maps);
}

TEST(reduce_is_wide_and_scan_works_in_place)
{
    everywhere(check_sums_past_32_bits);
}

TEST(a_float_sum_follows_the_fixed_tree)
{
    everywhere(check_fixed_tree);
}

TEST(compact_gather_and_scatter_move_both_widths)
{
    everywhere(check_moves);
}

TEST(sort_is_stable)
{
    everywhere(check_sort);
}

TEST(a_failure_sticks)
{
    convoy_executor *executor = convoy_executor_open_cpu(1, CONVOY_VECTOR_AUTO);
    uint32_t values[2] = {1, 2}, map[2] = {1, 0}, out[2] = {7, 7};
    convoy_gather(executor, values, 3, map, 2, out);
    assert_non_null(strstr(convoy_executor_error(executor), "4 or 8 bytes"));
    convoy_gather(executor, values, 4, map, 2, out);
    assert_int_equal(out[0], 7);
    convoy_executor_close(executor);

    executor = convoy_executor_open_cuda(1000);
    assert_non_null(convoy_executor_error(executor));
    assert_null(convoy_allocate(executor, 8));
    convoy_executor_close(executor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(select_and_its_four_steps_give_the_same_map),
        cmocka_unit_test(reduce_is_wide_and_scan_works_in_place),
        cmocka_unit_test(a_float_sum_follows_the_fixed_tree),
        cmocka_unit_test(compact_gather_and_scatter_move_both_widths),
        cmocka_unit_test(sort_is_stable),
        cmocka_unit_test(a_comb_gives_each_weight_its_share_of_teeth),
        cmocka_unit_test(a_failure_sticks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
