/* Tallies are exact: over any range of sizes, in any order, by any path. */
#include "test/testing.h"

#include "backends/cpu/score_queue.h"
#include "core/tally.h"

enum {
    BINS = 24
};

static cv_tally open_tally(void)
{
    return cv_tally_open(convoy_executor_open_cpu(1, CONVOY_VECTOR_AUTO),
                         (cv_tally_shape){BINS, 1, 1});
}

static void close_tally(cv_tally *tally)
{
    cv_tally_close(tally);
    convoy_executor_close(tally->executor);
}

static void add(cv_tally *tally, cv_deposit deposit)
{
    cv_tally_mark(&tally->view.marks->scored, deposit.mark, false);
    for (int end = 0; end < 2; end++) {
        cv_tally_add(&tally->view, deposit.word[end], (int64_t)deposit.sum[end]);
        cv_tally_add(&tally->view, deposit.word[end] + 1, (int64_t)deposit.step[end]);
    }
}

static cv_track track_of(double from, double to, double weight)
{
    return (cv_track){0, from, to, fabs(to - from) * weight, to < from ? -weight : weight};
}

TEST(huge_and_tiny_scores_both_come_out_right)
{
    const double values[] = {1e13, 1e-25, 1, -3.5, 1e-100, 1e24};
    const int repeats = 200000; /* enough to overflow words many times */
    cv_tally tally = open_tally();
    for (int i = 0; i < repeats; i++)
        for (uint32_t bin = 0; bin < COUNT(values); bin++)
            cv_tally_score(&tally, bin, values[bin]);
    assert_int_not_equal(tally.view.marks->carried, 0);
    assert_false(cv_tally_has_fault(&tally));
    double sums[BINS];
    cv_tally_take(&tally, 0, BINS, sums);
    for (size_t bin = 0; bin < COUNT(values); bin++)
        assert_close(sums[bin] / repeats / values[bin], 1, 0x1p-34);
    cv_tally_take(&tally, 0, BINS, sums);
    assert_true(sums[0] == 0);
    close_tally(&tally);
}

TEST(a_score_out_of_range_is_a_fault)
{
    const double values[] = {NAN, INFINITY, 1e25, -1e25, 1e-110};
    for (size_t i = 0; i < COUNT(values); i++) {
        cv_tally tally = open_tally();
        cv_tally_score(&tally, 0, 0);
        assert_false(cv_tally_has_fault(&tally));
        cv_tally_score(&tally, 0, values[i]);
        assert_true(cv_tally_has_fault(&tally));
        close_tally(&tally);
    }
}

TEST(a_track_scores_its_overlap_with_each_bin)
{
    uint64_t draws = 0;
    cv_tally tally = open_tally();
    for (int i = 0; i < 5000; i++) {
        double ends[2], sums[BINS];
        for (int end = 0; end < 2; end++) /* some on edges */
            ends[end] = i % (3 + end) ? BINS * next_uniform(&draws) : next_below(&draws, BINS);
        const double weight = ldexp(1 + next_uniform(&draws), i % 120 - 60);
        add(&tally, cv_deposit_track(&tally.view, 0, track_of(ends[0], ends[1], weight)));
        cv_tally_take(&tally, 0, BINS, sums);
        for (int bin = 0; bin < BINS; bin++) {
            const double overlap =
                fmin(fmax(ends[0], ends[1]), bin + 1) - fmax(fmin(ends[0], ends[1]), bin);
            assert_close(sums[bin], weight * fmax(overlap, 0), overlap > 0 ? weight * 0x1p-34 : 0);
        }
    }
    close_tally(&tally);
}

TEST(heavy_tracks_leave_nothing_in_the_bins_behind_them)
{
    uint64_t draws = 0;
    cv_tally tally = open_tally();
    for (int i = 0; i < 300000; i++) {
        const double to = 2 + 8 * next_uniform(&draws);
        add(&tally, cv_deposit_track(&tally.view, 0, track_of(0.5, to, 0x1.fp48)));
    }
    add(&tally, cv_deposit_track(&tally.view, 0, track_of(12, 14.5, 1e-25)));
    assert_int_not_equal(tally.view.marks->carried, 0);
    double sums[BINS];
    cv_tally_take(&tally, 0, BINS, sums);
    assert_true(sums[1] == 300000 * 0x1.fp48 && sums[11] == 0 && sums[15] == 0);
    assert_close(sums[13], 1e-25, 1e-35);
    close_tally(&tally);
}

/* One at a time; in reverse, through two tallies; in vector tiles; and in tiles with atomics. */
TEST(every_order_and_path_gives_the_same_bits)
{
    enum {
        TRACKS = 2000 * TILE
    };
    cv_track *tracks = malloc(TRACKS * sizeof *tracks);
    uint64_t draws = 0;
    for (int i = 0; i < TRACKS; i++) {
        const double from = 2 * next_uniform(&draws), to = BINS * next_uniform(&draws);
        tracks[i] = track_of(from, to, ldexp(1 + next_uniform(&draws), 16 * (i % 3) - 16));
    }
    cv_tally ways[] = {open_tally(), open_tally(), open_tally(), open_tally()}, part = open_tally();
    for (int i = 0; i < TRACKS; i++) {
        add(&ways[0], cv_deposit_track(&part.view, 0, tracks[i]));
        add(i % 3 ? &ways[1] : &part, cv_deposit_track(&part.view, 0, tracks[TRACKS - 1 - i]));
    }
    cv_tally_drain(&part, &ways[1], 0, 1);
    ways[3].view.shared = true;
    const uint32_t sheets[TILE] = {0};
    score_queue queue;
    for (size_t i = 0; i < TRACKS; i++) {
        queue_track(&queue, i % TILE, true, tracks[i]);
        for (int way = 2; way < 4 && i % TILE == TILE - 1; way++)
            add_tracks(ways[way].view, sheets, &queue, TILE);
    }
    double sums[COUNT(ways)][BINS];
    for (size_t way = 0; way < COUNT(ways); way++) {
        assert_int_not_equal(ways[way].view.marks->carried, 0);
        cv_tally_take(&ways[way], 0, BINS, sums[way]);
        assert_memory_equal(sums[way], sums[0], sizeof sums[0]);
        close_tally(&ways[way]);
    }
    close_tally(&part);
    free(tracks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(huge_and_tiny_scores_both_come_out_right),
        cmocka_unit_test(a_score_out_of_range_is_a_fault),
        cmocka_unit_test(a_track_scores_its_overlap_with_each_bin),
        cmocka_unit_test(heavy_tracks_leave_nothing_in_the_bins_behind_them),
        cmocka_unit_test(every_order_and_path_gives_the_same_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
