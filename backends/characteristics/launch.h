/* launch.h - the compiled kernels of the method of characteristics, and a place to run them. */
#ifndef CV_BACKENDS_CHARACTERISTICS_LAUNCH_H
#define CV_BACKENDS_CHARACTERISTICS_LAUNCH_H

#include "convoy_primitives.h"
#include "events/characteristics/model.h"

/* clang-format off */
/* Long items of unequal size, in lanes, whose kernel also takes the number of its worker. */
#define CV_MOC_SWEEPS(X) X(sweep_flat) X(sweep_linear) X(measure) X(work_on_ray)
/* Short items, in lanes. */
#define CV_MOC_LANE_STEPS(X) \
    X(start_flow) X(set_source) X(gather_inflows) X(apply_inverse) X(combine) X(multiply)
/* Short items, each for one thread of a GPU. */
#define CV_MOC_SCALAR_STEPS(X) \
    X(merge_sums) X(set_rulers) X(start_cell) X(set_shape) X(set_areas) X(collapse) X(couple) \
    X(balance) X(invert_cell) X(set_residual) X(advance_factors) X(update_cell) X(finish_cell)
#define CV_MOC_STEPS(X) CV_MOC_SWEEPS(X) CV_MOC_LANE_STEPS(X) CV_MOC_SCALAR_STEPS(X)
/* clang-format on */

/* Run a kernel on items 0 to count - 1. The model is on the host, and points into the executor. */
typedef void cv_moc_launch(convoy_executor *executor, const cv_moc *model, size_t count);

typedef struct {
#define CV_MOC_MEMBER(name) cv_moc_launch *name;
    CV_MOC_STEPS(CV_MOC_MEMBER)
#undef CV_MOC_MEMBER
} cv_moc_kernels;

#ifdef __cplusplus
extern "C" {
#endif
extern const cv_moc_kernels cv_moc_portable, cv_moc_avx2, cv_moc_avx512, cv_moc_cuda;
#ifdef __cplusplus
}
#endif

#endif
