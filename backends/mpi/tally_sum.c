#include "backends/mpi/tally_sum.h"

#include "core/kernel.h"

enum {
    BLOCK_WORDS = 64,
    BUFFER_WORDS = 1 << 15
};

/* The bits of one layer's blocks take this many integers. */
static size_t row_length(size_t words)
{
    return words / BLOCK_WORDS / 64 + 1;
}

cv_tally_sum cv_tally_sum_open(cv_messenger *messenger, cv_tally *tally)
{
    convoy_executor *host = tally->executor;
    const size_t bit_bytes =
        CV_TALLY_LAYERS * row_length(tally->view.layer_stride) * sizeof(int64_t);
    return (cv_tally_sum){messenger, tally, convoy_allocate(host, bit_bytes),
                          convoy_allocate(host, 2 * sizeof(int64_t) * BUFFER_WORDS),
                          convoy_allocate(host, sizeof(size_t) * BUFFER_WORDS)};
}

void cv_tally_sum_close(cv_tally_sum *sum)
{
    void *arrays[] = {sum->in_use, sum->halves, sum->words_of};
    for (size_t i = 0; sum->tally && i < sizeof arrays / sizeof *arrays; i++)
        convoy_release(sum->tally->executor, arrays[i]);
}

/* The first word of each layer in use, highest first. Returns how many there are. */
static size_t list_layers(const cv_tally_view *view, size_t starts[CV_TALLY_LAYERS])
{
    size_t count = 0;
    for (size_t layer = CV_TALLY_LAYERS; layer-- > 0;)
        if ((view->marks->scored | view->marks->carried) >> layer & 1)
            starts[count++] = layer * view->layer_stride;
    return count;
}

static void share_marks(const cv_tally_sum *sum)
{
    cv_layer_marks *marks = sum->tally->view.marks;
    int64_t bits[] = {marks->scored, marks->carried};
    sum->messenger->combine(sum->messenger, bits, 2, CV_EITHER);
    *marks = (cv_layer_marks){(uint32_t)bits[0], (uint32_t)bits[1]};
}

static void find_blocks(const int64_t *layer, size_t words, uint64_t *in_use)
{
    memset(in_use, 0, row_length(words) * sizeof *in_use);
    for (size_t block = 0; block * BLOCK_WORDS < words; block++) {
        int64_t any = 0;
        for (size_t i = block * BLOCK_WORDS, end = cv_least(i + BLOCK_WORDS, words); i < end; i++)
            any |= layer[i];
        in_use[block / 64] |= (uint64_t)(any != 0) << block % 64;
    }
}

/* A word travels as two halves, whose sums cannot overflow. What their total has beyond 64 bits is
 * the net carry, and goes to a higher layer. That one has been summed already. */
static void sum_buffer(const cv_tally_sum *sum, size_t count)
{
    const cv_tally_view *view = &sum->tally->view;
    int64_t *halves = sum->halves;
    for (size_t i = 0; i < count; i++) {
        halves[2 * i] = view->words[sum->words_of[i]] & UINT32_MAX;
        halves[2 * i + 1] = view->words[sum->words_of[i]] >> 32;
    }
    sum->messenger->combine(sum->messenger, halves, 2 * count, CV_SUM);
    for (size_t i = 0; i < count; i++) {
        const __int128 total = (__int128)halves[2 * i + 1] * ((int64_t)1 << 32) + halves[2 * i];
        const int64_t word = (int64_t)total, carry = (int64_t)((total - word) >> 64);
        const size_t above = sum->words_of[i] + (size_t)CV_CARRY_LAYERS * view->layer_stride;
        view->words[sum->words_of[i]] = word;
        if (carry) {
            view->marks->carried |= (uint32_t)1 << above / view->layer_stride;
            cv_tally_add(view, above, carry);
        }
    }
}

void cv_tally_sum_over_ranks(const cv_tally_sum *sum, size_t bins)
{
    share_marks(sum);
    size_t starts[CV_TALLY_LAYERS], count = 0;
    const size_t layers = list_layers(&sum->tally->view, starts);
    const size_t words = bins * CV_WORDS_PER_BIN, row = row_length(words);
    for (size_t i = 0; i < layers; i++)
        find_blocks(sum->tally->view.words + starts[i], words, (uint64_t *)sum->in_use + i * row);
    sum->messenger->combine(sum->messenger, sum->in_use, layers * row, CV_EITHER);
    for (size_t i = 0; i < layers; i++)
        for (size_t block = 0; block * BLOCK_WORDS < words; block++) {
            if (!(sum->in_use[i * row + block / 64] >> block % 64 & 1))
                continue;
            if (count + BLOCK_WORDS > BUFFER_WORDS) {
                sum_buffer(sum, count);
                count = 0;
            }
            const size_t first = block * BLOCK_WORDS;
            for (size_t word = first; word < cv_least(first + BLOCK_WORDS, words); word++)
                sum->words_of[count++] = starts[i] + word;
        }
    sum_buffer(sum, count);
}

void cv_tally_sum_keep_once(const cv_tally_sum *sum, size_t bins)
{
    size_t starts[CV_TALLY_LAYERS];
    const size_t layers = sum->messenger->rank ? list_layers(&sum->tally->view, starts) : 0;
    for (size_t i = 0; i < layers; i++) {
        int64_t *layer = sum->tally->view.words + starts[i];
        for (size_t word = 0; word < bins * CV_WORDS_PER_BIN; word++)
            if (layer[word]) /* leave an untouched page unwritten */
                layer[word] = 0;
    }
}
