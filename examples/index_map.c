/* Use the primitives alone: list the slots that wait for event 2, and gather their weights. */
#include <convoy_primitives.h>
#include <stdio.h>

int main(void)
{
    enum {
        N = 8
    };
    const uint32_t events[N] = {2, 0, 1, 2, 2, 1, 0, 2};
    double weights[N] = {10, 11, 12, 13, 14, 15, 16, 17};
    convoy_executor *executor = convoy_cuda_device_count(NULL) > 0
                                    ? convoy_executor_open_cuda(0)
                                    : convoy_executor_open_cpu(0, CONVOY_VECTOR_AUTO);
    struct arrays {
        double weights[N], gathered[N];
        uint32_t events[N], map[N];
        uint64_t count;
    } *there = convoy_allocate(executor, sizeof *there);
    uint64_t count = 0;
    if (there) {
        convoy_upload(executor, there->events, events, sizeof events);
        convoy_upload(executor, there->weights, weights, sizeof weights);
        convoy_select(executor, there->events, N, 2, 2, there->map, &there->count);
        convoy_download(executor, &count, &there->count, sizeof count);
        convoy_gather(executor, there->weights, sizeof(double), there->map, count, there->gathered);
        convoy_download(executor, weights, there->gathered, count * sizeof(double));
    }
    const char *error = convoy_executor_error(executor);
    if (error)
        fprintf(stderr, "%s\n", error);
    for (uint64_t i = 0; !error && i < count; i++)
        printf("%g\n", weights[i]);
    const int status = error != NULL;
    convoy_release(executor, there);
    convoy_executor_close(executor);
    return status;
}
