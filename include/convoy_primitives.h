/* convoy_primitives.h - data-parallel primitives on OpenMP and on CUB/Thrust.
 *
 * Every primitive gives the same bits on every executor, whatever its thread count, vector width
 * or device. They need nothing else from Convoy; examples/index_map.c is a whole program.
 *
 * Memory.  Array arguments, counts and totals included, live in the executor's memory: host memory
 *          for a CPU executor, device memory for a CUDA one. Inputs and outputs must not overlap,
 *          except where a function says so. An array has at most 2^31 - 1 elements, and may have
 *          none.
 * Order.   Calls on one executor take effect in order. On a GPU they do not wait for the device;
 *          convoy_download and convoy_executor_wait do.
 * Errors.  The first failure sticks to the executor, and later calls on it do nothing. Ask
 *          convoy_executor_error before trusting a result.
 * Threads. An executor serves one calling thread at a time. Inside an OpenMP parallel region, a CPU
 *          executor runs serially.
 */
#ifndef CONVOY_PRIMITIVES_H
#define CONVOY_PRIMITIVES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Executors ---------------------------------------------------------------------------- */

typedef struct convoy_executor convoy_executor;

/* CPU instruction sets, narrowest first. */
typedef enum {
    CONVOY_VECTOR_AUTO,
    CONVOY_VECTOR_PORTABLE,
    CONVOY_VECTOR_AVX2,
    CONVOY_VECTOR_AVX512
} convoy_vector;

/* The widest instruction set that this processor runs. */
convoy_vector convoy_widest_vector(void);

/* The number of usable CUDA devices. When it is zero, `*why` (if not NULL) gives the reason. */
int convoy_cuda_device_count(const char **why);

/* Open an executor, then ask convoy_executor_error. `threads` = 0 takes OpenMP's default. */
convoy_executor *convoy_executor_open_cpu(int threads, convoy_vector vector);
convoy_executor *convoy_executor_open_cuda(int device);
void convoy_executor_close(convoy_executor *executor);

/* The first failure, or NULL if there has been none. A NULL executor reports lack of memory. */
const char *convoy_executor_error(const convoy_executor *executor);

/* The processor or the card, for reports. */
const char *convoy_executor_name(const convoy_executor *executor);

/* Return once all earlier calls have taken effect. */
void convoy_executor_wait(convoy_executor *executor);

/* ---- Memory ------------------------------------------------------------------------------- */

/* Zeroed memory, aligned to 64 bytes; NULL on failure. Release it before closing the executor. */
void *convoy_allocate(convoy_executor *executor, size_t bytes);
void convoy_release(convoy_executor *executor, void *memory);
void convoy_upload(convoy_executor *executor, void *to, const void *from_host, size_t bytes);
void convoy_download(convoy_executor *executor, void *to_host, const void *from, size_t bytes);
void convoy_copy(convoy_executor *executor, void *to, const void *from, size_t bytes);
void convoy_clear(convoy_executor *executor, void *memory, size_t bytes);

/* ---- Primitives --------------------------------------------------------------------------- */

/* flags[i] = 1 where low <= keys[i] <= high, and 0 elsewhere. */
void convoy_stencil(convoy_executor *executor, const uint32_t *keys, size_t n, uint32_t low,
                    uint32_t high, uint32_t *flags);

/* *total = the sum of the values. */
void convoy_reduce(convoy_executor *executor, const uint32_t *values, size_t n, uint64_t *total);

/* *total = the sum by a fixed tree: the values are padded with zeros to a power of 256, and
 * neighbours are added in pairs until one value is left. */
void convoy_reduce_double(convoy_executor *executor, const double *values, size_t n, double *total);

/* offsets[i] = values[0] + ... + values[i - 1], modulo 2^32. The two may be the same array. */
void convoy_exclusive_scan(convoy_executor *executor, const uint32_t *values, size_t n,
                           uint32_t *offsets);

/* map[offsets[i]] = i where flags[i] is not zero: the last step in building an index map. */
void convoy_scatter_indices(convoy_executor *executor, const uint32_t *flags,
                            const uint32_t *offsets, size_t n, uint32_t *map);

/* Stencil, reduce, scan and scatter in one: the indices i with low <= keys[i] <= high, ascending,
 * and their number. `map` needs room for n entries; those past *count are left undefined. */
void convoy_select(convoy_executor *executor, const uint32_t *keys, size_t n, uint32_t low,
                   uint32_t high, uint32_t *map, uint64_t *count);

/* The next three move elements of `width` bytes, 4 or 8, aligned to their width. */

/* to[map[i]] = from[i]. No index may appear twice in the map. */
void convoy_scatter(convoy_executor *executor, const void *from, size_t width, const uint32_t *map,
                    size_t n, void *to);

/* to[i] = from[map[i]]. */
void convoy_gather(convoy_executor *executor, const void *from, size_t width, const uint32_t *map,
                   size_t n, void *to);

/* Copy the elements whose flag is not zero to the front of `to`, in order, and count them. */
void convoy_compact(convoy_executor *executor, const void *from, size_t width,
                    const uint32_t *flags, size_t n, void *to, uint64_t *count);

/* Stable sort of (key, value) pairs, in place, by the low `key_bits` bits (1 to 32) of the key. */
void convoy_sort_by_key(convoy_executor *executor, uint32_t *keys, uint32_t *values, size_t n,
                        int key_bits);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
