#include "backends/profile.h"

#include "core/output/result.h"

void cv_profile_step(cv_profile *profile, uint32_t population)
{
    if (profile->steps++ % ((uint64_t)1 << profile->thinning))
        return;
    if (profile->samples == CV_POPULATION_SAMPLES) {
        profile->samples /= 2;
        profile->thinning++;
        for (size_t i = 0; i < profile->samples; i++)
            profile->population[i] = profile->population[2 * i];
    }
    profile->population[profile->samples++] = population;
}

void cv_profile_add(cv_profile *total, const cv_profile *profile)
{
    const cv_profile other = profile->steps > total->steps ? *total : *profile;
    if (profile->steps > total->steps)
        *total = *profile;
    for (int stage = 0; stage < CV_STAGES; stage++) {
        total->seconds[stage] += other.seconds[stage];
        total->calls[stage] += other.calls[stage];
    }
}

static void report_stages(convoy_result *result, const cv_kernels *kernels,
                          const cv_profile *profile)
{
    static const char *const others[CV_STAGES - CV_MAX_KINDS] = {
        "fused",  "keys", "follow",  "select",  "stencil",
        "reduce", "scan", "scatter", "compact", "sort"};
    const char *names[CV_STAGES], *kinds[CV_STAGES];
    double seconds[CV_STAGES];
    uint64_t calls[CV_STAGES];
    size_t n = 0;
    for (int stage = 0; stage < CV_STAGES; stage++) {
        if (!profile->calls[stage])
            continue;
        names[n] = stage < CV_MAX_KINDS ? kernels->event[stage].name : others[stage - CV_MAX_KINDS];
        kinds[n] = stage > CV_STAGE_FOLLOW ? "primitive" : "kernel";
        seconds[n] = profile->seconds[stage];
        calls[n++] = profile->calls[stage];
    }
    cv_result_add(
        result, cv_vector("stage", CONVOY_STRING, "stage", n, names, NULL, "kernel or primitive"));
    cv_result_add(result, cv_vector("stage_kind", CONVOY_STRING, "stage", n, kinds, NULL,
                                    "whether a stage is a kernel or a primitive"));
    cv_result_add(result, cv_vector("stage_seconds", CONVOY_DOUBLE, "stage", n, seconds, "s",
                                    "time in each stage, summed over banks"));
    cv_result_add(result, cv_vector("stage_calls", CONVOY_INTEGER, "stage", n, calls, "1",
                                    "launches of each stage"));
}

static void report_population(convoy_result *result, const cv_profile *profile)
{
    int64_t steps[CV_POPULATION_SAMPLES], population[CV_POPULATION_SAMPLES];
    for (size_t i = 0; i < profile->samples; i++) {
        steps[i] = (int64_t)(i << profile->thinning);
        population[i] = profile->population[i];
    }
    cv_result_add(result, cv_vector("step", CONVOY_INTEGER, "step", profile->samples, steps, "1",
                                    "step of the event loop"));
    cv_result_add(result, cv_vector("population", CONVOY_INTEGER, "step", profile->samples,
                                    population, "1", "live particles in the busiest bank"));
}

void cv_report_events(convoy_result *result, const cv_kernels *kernels,
                      const cv_event_counts *counts, const cv_profile *profile)
{
    const size_t n = (size_t)kernels->kind_limit;
    const char *names[CV_MAX_KINDS];
    double occupancy[CV_MAX_KINDS];
    for (size_t kind = 0; kind < n; kind++) {
        names[kind] = kernels->event[kind].name;
        occupancy[kind] =
            counts->lanes[kind] ? (double)counts->events[kind] / (double)counts->lanes[kind] : NAN;
    }
    cv_result_add(result, cv_vector("event", CONVOY_STRING, "event", n, names, NULL, "event kind"));
    cv_result_add(result, cv_vector("event_count", CONVOY_INTEGER, "event", n, counts->events, "1",
                                    "events of each kind"));
    if (!profile)
        return;
    cv_result_add(result, cv_vector("event_occupancy", CONVOY_DOUBLE, "event", n, occupancy, "1",
                                    "share of vector or warp lanes that held such an event"));
    report_stages(result, kernels, profile);
    report_population(result, profile);
}
