/* regions.h - what is done to each source region between sweeps. */
#ifndef CV_EVENTS_CHARACTERISTICS_REGIONS_H
#define CV_EVENTS_CHARACTERISTICS_REGIONS_H

#include "events/characteristics/model.h"

/* For each entry of the sums. */
CV_KERNEL void cv_merge_sums(const cv_moc *m, size_t entry)
{
    for (size_t copy = 1; copy < m->copies; copy++) {
        m->sums[entry] += m->sums[copy * m->sum_count + entry];
        m->sums[copy * m->sum_count + entry] = 0;
    }
}

/* Before the sweep that measures: lane n has the source 1, x, y or z. */
CV_KERNEL void cv_set_rulers(const cv_moc *m, size_t region)
{
    for (uint32_t n = 0; n < m->moments; n++)
        m->source[cv_moment_at(m, m->moments, region, 0) + n * (CV_BLOCK + 1)] = 1;
}

/* For each cell, likewise. */
CV_KERNEL void cv_start_cell(const cv_moc *m, size_t cell)
{
    for (uint32_t lane = 0; lane < CV_BLOCK; lane++)
        m->grain[cell * m->width + lane] = m->first_grain;
}

/* For each block of the stored flux, which starts as flat as the rest. */
CV_KERNEL void cv_start_flow(const cv_moc *m, size_t item)
{
    cv_store(m->inflow + item * CV_BLOCK, cv_all_lanes(1));
}

/* The inverse of a symmetric matrix, both in the order of cv_shape. */
CV_KERNEL void cv_invert_covariance(const double *c, float *inverse)
{
    const double cofactors[6] = {c[2] * c[5] - c[4] * c[4], c[3] * c[4] - c[1] * c[5],
                                 c[0] * c[5] - c[3] * c[3], c[1] * c[4] - c[2] * c[3],
                                 c[1] * c[3] - c[0] * c[4], c[0] * c[2] - c[1] * c[1]};
    const double determinant = c[0] * cofactors[0] + c[1] * cofactors[1] + c[3] * cofactors[3];
    for (int i = 0; i < 6; i++)
        inverse[i] = determinant > 0 ? (float)(cofactors[i] / determinant) : 0;
}

/* After that sweep. A region that few tracks cross has a covariance near singular, so a little is
 * added to its diagonal, which flattens the source there and nowhere else. */
CV_KERNEL void cv_set_shape(const cv_moc *m, size_t region)
{
    const double *sums = m->sums + cv_moment_at(m, m->moments, region, 0);
    const double volume = sums[0], per_volume = volume > 0 ? 1 / volume : 0;
    cv_shape *shape = &m->shapes[region];
    double centroid[3] = {0, 0, 0}, covariance[6] = {1, 0, 1, 0, 0, 1};
    for (uint32_t i = 0; i + 1 < m->moments; i++) {
        centroid[i] = sums[i + 1] * per_volume;
        shape->centroid[i] = (float)centroid[i];
        for (uint32_t j = 0; j <= i; j++) {
            const double square = sums[(i + 1) * CV_BLOCK + j + 1] * per_volume;
            covariance[i * (i + 1) / 2 + j] =
                (i == j ? square * 1.0001 + m->least_spread : square) - centroid[i] * centroid[j];
        }
    }
    shape->volume = (float)volume;
    cv_invert_covariance(covariance, shape->inverse);
    for (uint32_t g = 0; g < m->groups; g++)
        m->flux[cv_group_at(m, region, g)] = volume > 0;
}

/* For each region and block. */
CV_KERNEL void cv_set_source(const cv_moc *m, size_t item)
{
    const size_t region = item / m->blocks, block = item % m->blocks;
    const size_t matrix = (size_t)m->medium[region] * m->groups * m->width + block * CV_BLOCK;
    const float per_k = (float)m->per_k;
    cv_lanes source[4] = {cv_all_lanes(0), cv_all_lanes(0), cv_all_lanes(0), cv_all_lanes(0)};
    for (size_t from = 0; from < m->groups; from++) {
        const size_t row = matrix + from * m->width;
        const cv_lanes transfer = cv_load(m->scatter + row) + per_k * cv_load(m->fission + row);
        const float *flux = m->flux + cv_group_at(m, region, from);
        for (uint32_t n = 0; n < 4; n++)
            if (n < m->moments)
                source[n] += flux[n * CV_BLOCK] * transfer;
    }
    if (m->external && m->shapes[region].volume > 0)
        source[0] += cv_load(m->external + item * CV_BLOCK) / m->shapes[region].volume;
    float *out = m->source + cv_moment_at(m, m->moments, region, block);
    for (uint32_t n = 1; n < 4; n++)
        if (n < m->moments) {
            source[0] -= m->shapes[region].centroid[n - 1] * source[n];
            cv_store(out + n * CV_BLOCK, source[n]);
        }
    cv_store(out, source[0]);
}

/* The mean flux that a sweep has left in a group, and its slopes. They are held to what keeps the
 * flux about positive across the region. */
CV_KERNEL double cv_swept_flux(const cv_moc *m, const cv_shape *shape, const double *sums,
                               double *slope)
{
    const double per_volume = 1 / (double)shape->volume, mean = cv_max(sums[0], 0) * per_volume;
    if (m->moments == 1)
        return mean;
    const double x = sums[CV_BLOCK] * per_volume - mean * shape->centroid[0];
    const double y = sums[2 * CV_BLOCK] * per_volume - mean * shape->centroid[1];
    const double z =
        m->moments > 3 ? sums[3 * CV_BLOCK] * per_volume - mean * shape->centroid[2] : 0;
    const float *inverse = shape->inverse;
    slope[0] = inverse[0] * x + inverse[1] * y + inverse[3] * z;
    slope[1] = inverse[1] * x + inverse[2] * y + inverse[4] * z;
    slope[2] = inverse[3] * x + inverse[4] * y + inverse[5] * z;
    const double variance = slope[0] * x + slope[1] * y + slope[2] * z;
    if (3 * variance > mean * mean)
        for (int axis = 0; axis < 3; axis++)
            slope[axis] *= mean / sqrt(3 * variance);
    return mean;
}

/* The gradient of a cell's factor in one group, by Gauss's theorem over its faces. */
CV_KERNEL void cv_factor_gradient(const cv_moc *m, size_t cell, uint32_t g, double volume,
                                  double *gradient)
{
    const double own = m->factor[cell * m->width + g];
    gradient[0] = gradient[1] = gradient[2] = 0;
    for (uint32_t c = m->first_coupling[cell]; c < m->first_coupling[cell + 1]; c++) {
        const double other = m->factor[(size_t)m->neighbour[c] * m->width + g];
        const double pull = m->couplings[c].area * own * (other - own) / ((other + own) * volume);
        for (int axis = 0; axis < 3; axis++)
            gradient[axis] += pull * m->couplings[c].normal[axis];
    }
}

CV_KERNEL size_t cv_member_of(const cv_moc *m, size_t cell, uint32_t member)
{
    return (size_t)m->members[member] * m->layers + cell % m->layers;
}

CV_KERNEL double cv_cell_volume(const cv_moc *m, size_t cell)
{
    const uint32_t *range = m->first_member + cell / m->layers;
    double volume = 0;
    for (uint32_t i = range[0]; i < range[1]; i++)
        volume += m->shapes[cv_member_of(m, cell, i)].volume;
    return volume;
}

/* Go on a little in the direction of the last change (Nesterov's momentum). */
CV_KERNEL void cv_set_flux(const cv_moc *m, size_t at, float momentum, float value)
{
    m->flux[at] = value + momentum * (value - m->last_flux[at]);
    m->last_flux[at] = value;
}

/* Give a cell's regions their new flux in one group: the swept one, times a factor that is linear
 * across the cell (lpCMFD; Wang and Xiao, 2018). Returns the change, integrated. */
CV_KERNEL double cv_update_group(const cv_moc *m, size_t cell, uint32_t g, double volume)
{
    const uint32_t *range = m->first_member + cell / m->layers;
    const double factor = m->scale * (1 + m->damping * (m->factor[cell * m->width + g] - 1));
    double gradient[3], change = 0;
    cv_factor_gradient(m, cell, g, volume / (m->scale * m->damping), gradient);
    for (uint32_t i = range[0]; i < range[1]; i++) {
        const size_t region = cv_member_of(m, cell, i), at = cv_group_at(m, region, g);
        const cv_shape *shape = &m->shapes[region];
        if (!(shape->volume > 0))
            continue;
        const float *arm = m->arm + 2 * (size_t)m->members[i];
        const double local =
            cv_max(factor + gradient[0] * arm[0] + gradient[1] * arm[1], factor / 2);
        double slope[3] = {0, 0, 0};
        const double mean = cv_swept_flux(m, shape, m->sums + at, slope);
        change += shape->volume * fabs((double)(float)(mean * local) - m->flux[at]);
        const float momentum = mean * local > 0.5 * m->last_flux[at] ? (float)m->momentum : 0;
        cv_set_flux(m, at, momentum, (float)(mean * local));
        for (uint32_t n = 1; n < m->moments && n < 4; n++)
            cv_set_flux(m, at + n * CV_BLOCK, momentum,
                        (float)(slope[n - 1] * local + mean * gradient[n - 1]));
    }
    m->rescale[cell * m->width + g] = (float)factor;
    return change;
}

/* For each cell. It leaves the square of the relative change of its flux, and that flux's integral.
 * The grain follows the flux down only so fast, in case it comes back. */
CV_KERNEL void cv_update_cell(const cv_moc *m, size_t cell)
{
    const double volume = m->cell_volume[cell];
    double change = 0, total = 0;
    for (uint32_t g = 0; volume > 0 && g < m->groups; g++) {
        const size_t at = cell * m->width + g;
        change += cv_update_group(m, cell, g, volume);
        const double amount = m->amount[at] * m->rescale[at];
        m->grain[at] = (float)cv_max(0x1p-10 * cv_max(amount, m->grain[at]), 1e-30);
        total += amount;
    }
    const double relative = change / (total + 1e-25);
    m->partial[0][cell] = cv_min(1, relative * relative);
    m->partial[1][cell] = total;
}

/* For each cell, at the end. It leaves the cell's leakage. The factors are taken as flat here,
 * since that is the flux which the last balance holds for. */
CV_KERNEL void cv_finish_cell(const cv_moc *m, size_t cell)
{
    const uint32_t *range = m->first_member + cell / m->layers;
    const double *leaked = m->sums + cv_current_at(m, cv_own_place(m, cell, CV_SLOT_LEAKED));
    m->partial[0][cell] = 0;
    for (uint32_t g = 0; g < m->groups; g++) {
        const double factor = m->scale * m->factor[cell * m->width + g];
        m->partial[0][cell] += factor * leaked[g];
        for (uint32_t i = range[0]; i < range[1]; i++) {
            const size_t region = cv_member_of(m, cell, i);
            m->results[region * m->groups + g] =
                factor * cv_max(m->sums[cv_group_at(m, region, g)], 0);
        }
    }
}

#endif
