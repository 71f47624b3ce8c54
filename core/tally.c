#include "core/tally.h"

#include <stdlib.h>

#include "primitives/executor.h"

static size_t sheet_words(const cv_tally *tally)
{
    return (size_t)tally->shape.bins * CV_WORDS_PER_BIN;
}

cv_tally cv_tally_open(convoy_executor *executor, cv_tally_shape shape)
{
    cv_tally tally = {.executor = executor, .shape = shape};
    size_t stride = sheet_words(&tally) * shape.sheets * shape.replicas;
    tally.view.layer_stride = (uint32_t)stride;
    tally.view.words = convoy_allocate(executor, CV_TALLY_LAYERS * stride * sizeof(int64_t));
    tally.view.marks = convoy_allocate(executor, sizeof(cv_layer_marks));
    return tally;
}

void cv_tally_close(cv_tally *tally)
{
    convoy_release(tally->executor, tally->view.words);
    convoy_release(tally->executor, tally->view.marks);
}

static bool layer_is_used(const cv_layer_marks *marks, uint32_t layer)
{
    return (marks->scored | marks->carried) >> layer & 1;
}

bool cv_tally_has_fault(const cv_tally *tally)
{
    return tally->view.marks->scored >> CV_FAULT_LAYER & 1;
}

void cv_tally_drain(cv_tally *from, cv_tally *into, uint32_t first, uint32_t end)
{
    /* One copy reaches from the first sheet wanted of the first replica to the last of the last. */
    const size_t replica_words = sheet_words(from) * from->shape.sheets;
    const size_t start = first * sheet_words(from), length = (end - first) * sheet_words(from);
    const size_t span_bytes =
        ((from->shape.replicas - 1) * replica_words + length) * sizeof(int64_t);
    int64_t *copy = cv_scratch_reserve(into->executor, &into->executor->outer, span_bytes);
    cv_layer_marks marks = {0, 0};
    convoy_download(from->executor, &marks, from->view.marks, sizeof marks);
    into->view.marks->scored |= marks.scored;
    into->view.marks->carried |= marks.carried;
    for (uint32_t layer = 0; layer < CV_TALLY_LAYERS && copy; layer++) {
        if (!layer_is_used(&marks, layer))
            continue;
        int64_t *words = from->view.words + (size_t)layer * from->view.layer_stride + start;
        const size_t target = (size_t)layer * into->view.layer_stride + start;
        convoy_download(from->executor, copy, words, span_bytes);
        for (size_t replica = 0; replica < from->shape.replicas; replica++) {
            for (size_t i = 0; i < length; i++)
                cv_tally_add(&into->view, target + i, copy[replica * replica_words + i]);
            convoy_clear(from->executor, words + replica * replica_words, length * sizeof *words);
        }
    }
}

/* The value of one count in a layer. */
static double layer_unit(uint32_t layer)
{
    const uint64_t top = (uint64_t)(CV_LOWEST_WINDOW + layer + 1) << CV_WINDOW_SHIFT;
    return cv_from_bits(top - ((uint64_t)CV_SCORE_BITS << 52));
}

void cv_tally_take(cv_tally *tally, size_t first_bin, size_t bins, double *sums)
{
    cv_tally_view view = tally->view;
    view.shared = false;
    memset(sums, 0, bins * sizeof *sums);
    /* The prefix sum of the steps is done with the tally's own exact addition. Its carries land in
     * a higher layer, whose turn is still to come, so steps that cancel leave exactly zero. */
    for (uint32_t layer = 0; layer < CV_TALLY_LAYERS; layer++) {
        if (!layer_is_used(view.marks, layer))
            continue;
        const double unit = layer_unit(layer);
        size_t word = (size_t)layer * view.layer_stride + first_bin * CV_WORDS_PER_BIN;
        int64_t steps_before = 0;
        for (size_t bin = 0; bin < bins; bin++, word += CV_WORDS_PER_BIN) {
            if (!(steps_before | view.words[word] | view.words[word + 1]))
                continue; /* and leave an untouched page unwritten */
            cv_tally_add(&view, word + 1, steps_before);
            steps_before = view.words[word + 1];
            cv_tally_add(&view, word, steps_before);
            sums[bin] += (double)view.words[word] * unit;
            view.words[word] = view.words[word + 1] = 0;
        }
    }
}

static size_t copy_size(const cv_layer_marks *marks, size_t bins)
{
    size_t size = 1;
    for (uint32_t layer = 0; layer < CV_TALLY_LAYERS; layer++)
        size += layer_is_used(marks, layer) ? bins * CV_WORDS_PER_BIN : 0;
    return size;
}

static void copy_layers(const cv_tally *tally, size_t bins, int64_t *copy, bool is_outward)
{
    const size_t length = bins * CV_WORDS_PER_BIN;
    for (uint32_t layer = 0; layer < CV_TALLY_LAYERS; layer++) {
        if (!layer_is_used(tally->view.marks, layer))
            continue;
        int64_t *words = tally->view.words + (size_t)layer * tally->view.layer_stride;
        memcpy(is_outward ? copy : words, is_outward ? words : copy, length * sizeof *words);
        copy += length;
    }
}

bool cv_tally_copy_out(const cv_tally *tally, size_t bins, cv_tally_copy *copy)
{
    const cv_layer_marks *marks = tally->view.marks;
    const size_t size = copy_size(marks, bins);
    int64_t *words = realloc(copy->words, size * sizeof *words);
    if (!words)
        return false;
    *copy = (cv_tally_copy){words, size};
    words[0] = (int64_t)((uint64_t)marks->carried << 32 | marks->scored);
    copy_layers(tally, bins, words + 1, true);
    return true;
}

bool cv_tally_copy_in(cv_tally *tally, size_t bins, cv_tally_copy copy)
{
    const uint64_t first = copy.size ? (uint64_t)copy.words[0] : 0;
    const cv_layer_marks marks = {(uint32_t)first, (uint32_t)(first >> 32)};
    if (copy.size != copy_size(&marks, bins))
        return false;
    *tally->view.marks = marks;
    copy_layers(tally, bins, copy.words + 1, false);
    return true;
}

void cv_tally_score(cv_tally *tally, uint32_t bin, double value)
{
    const cv_deposit deposit = cv_deposit_point(&tally->view, 0, (cv_point){bin, value});
    cv_tally_mark(&tally->view.marks->scored, deposit.mark, false);
    cv_tally_add(&tally->view, deposit.word[0], (int64_t)deposit.sum[0]);
}
