/* info.c - what was built in, and what this machine offers. */
#include <hdf5.h>
#include <omp.h>
#include <yaml.h>

#include "backends/mpi/messenger.h"
#include "backends/plan.h"
#include "core/output/result.h"
#include "problems/families.h"

const char *convoy_version(void)
{
    return CONVOY_VERSION;
}

void convoy_release_threads(void)
{
    if (!omp_in_parallel())
        omp_pause_resource_all(omp_pause_soft);
}

static void describe_cuda(convoy_result *info)
{
#ifdef CV_WITH_CUDA
    cv_result_set_text(info, "backends", "cpu cuda");
#else
    cv_result_set_text(info, "backends", "cpu");
#endif
    const char *why = NULL;
    const int count = convoy_cuda_device_count(&why);
    cv_result_set_integer(info, "cuda_devices", count);
    convoy_executor *executor = count > 0 ? convoy_executor_open_cuda(0) : NULL;
    if (count > 0)
        why = convoy_executor_error(executor);
    cv_result_set_text(info, "cuda", why ? why : convoy_executor_name(executor));
    convoy_executor_close(executor);
}

convoy_status convoy_info(convoy_result **info, convoy_error *error)
{
    *info = NULL;
    convoy_result *built = cv_result_new("info");
    cv_result_set_text(built, "problems", cv_family_names().text);
    cv_result_set_text(built, "schedulers", CV_SCHEDULER_NAMES);
    cv_result_set_text(built, "vector",
                       cv_word_at(CV_VECTOR_NAMES, (int)convoy_widest_vector()).text);
    cv_result_set_integer(built, "threads", cv_default_threads(NULL));
    cv_result_set_text(built, "mpi", cv_mpi_name().text);
    cv_result_set_integer(built, "ranks", 1);
    describe_cuda(built);
#ifdef __clang__
    cv_result_set_text(built, "compiler", __VERSION__);
#else
    cv_result_set_text(built, "compiler", "gcc " __VERSION__);
#endif
    cv_result_set_text(built, "hdf5", &H5_VERS_INFO[sizeof "HDF5 library version:"]);
    cv_result_set_text(built, "libyaml", yaml_get_version_string());
    return cv_result_finish(built, info, error);
}
