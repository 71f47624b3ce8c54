/* characteristics.c - the CPU's loops over the kernels of the method of characteristics.
 *
 * The build compiles this file once for each instruction set. Each loop works on its own copy of
 * the model, which the compiler then knows that no store can change.
 */
#include <omp.h>

#include "backends/characteristics/launch.h"
#include "events/characteristics/steps.h"
#include "primitives/executor.h"

#ifndef CV_TABLE
#define CV_TABLE cv_moc_portable
#endif

enum {
    ITEMS_PER_THREAD = 2048 /* fewer short items are not worth waking it for */
};

#define SWEEP(name)                                                                   \
    static void name(convoy_executor *executor, const cv_moc *model, size_t count)    \
    {                                                                                 \
        if (convoy_executor_error(executor))                                          \
            return;                                                                   \
        _Pragma("omp parallel num_threads((int)model->workers)")                      \
        {                                                                             \
            const cv_moc m = *model;                                                  \
            const size_t worker = (size_t)omp_get_thread_num();                       \
            _Pragma("omp for schedule(guided, 2)") for (size_t i = 0; i < count; i++) \
                cv_##name(&m, i, worker);                                             \
        }                                                                             \
    }

#define STEP(name)                                                                 \
    static void name##_range(const cv_moc *model, size_t begin, size_t end)        \
    {                                                                              \
        const cv_moc m = *model;                                                   \
        for (size_t i = begin; i < end; i++)                                       \
            cv_##name(&m, i);                                                      \
    }                                                                              \
    static void name(convoy_executor *executor, const cv_moc *model, size_t count) \
    {                                                                              \
        share_out(executor, name##_range, model, count);                           \
    }

static void share_out(convoy_executor *executor, void (*range)(const cv_moc *, size_t, size_t),
                      const cv_moc *model, size_t count)
{
    const size_t parts = cv_least((size_t)executor->threads, count / ITEMS_PER_THREAD + 1);
    if (convoy_executor_error(executor))
        return;
    if (parts == 1) {
        range(model, 0, count);
        return;
    }
#pragma omp parallel for num_threads(executor->threads)
    for (size_t part = 0; part < parts; part++)
        range(model, count * part / parts, count * (part + 1) / parts);
}

CV_MOC_SWEEPS(SWEEP)
CV_MOC_LANE_STEPS(STEP)
CV_MOC_SCALAR_STEPS(STEP)

#define LIST(name) name,
const cv_moc_kernels CV_TABLE = {CV_MOC_STEPS(LIST)};
