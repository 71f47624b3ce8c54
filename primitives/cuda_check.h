/* cuda_check.h - turn a CUDA status into an executor's sticky error. For .cu files. */
#ifndef CV_PRIMITIVES_CUDA_CHECK_H
#define CV_PRIMITIVES_CUDA_CHECK_H

#include <cuda_runtime.h>

#include "primitives/executor.h"

static inline bool cv_cuda_ok(convoy_executor *executor, cudaError_t status, const char *action)
{
    if (status != cudaSuccess) {
        cv_executor_fail(executor, "CUDA failed to %s: %s", action, cudaGetErrorString(status));
        cudaGetLastError(); /* or the next launch check on this thread would report it again */
    }
    return status == cudaSuccess;
}

/* The executor's stream. The current device belongs to the calling thread, so set that too. */
static inline cudaStream_t cv_cuda_stream(convoy_executor *executor)
{
    cv_cuda_ok(executor, cudaSetDevice(executor->device), "select the device");
    return static_cast<cudaStream_t>(executor->stream);
}

#endif
