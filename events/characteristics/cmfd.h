/* cmfd.h - coarse-mesh finite differences: the balance of neutrons over cells, in every group.
 *
 * The unknown f multiplies a cell's swept flux, so each term is a rate that the sweep has just
 * summed, and f = 1 once the sweeps have converged. The net current from cell i to cell j is
 *
 *   (J_ij + X) f_i - (J_ji + X) f_j,
 *
 * with partial currents J, and X a diffusive conductance times the mean flux (pCMFD; Cho, Lee and
 * Park, 2003). No coefficient changes sign, so f stays positive, and cells may have any shape.
 */
#ifndef CV_EVENTS_CHARACTERISTICS_CMFD_H
#define CV_EVENTS_CHARACTERISTICS_CMFD_H

#include "events/characteristics/regions.h"

/* A group with less flux than this in a cell, where the mean is about 1, is left as it is. */
#define CV_LEAST_AMOUNT 1e-25

CV_KERNEL double cv_current_in(const cv_moc *m, size_t place, uint32_t g)
{
    return cv_max(m->sums[cv_current_at(m, place) + g], 0);
}

/* For each cell, after the sweep that measures: a unit flux sends 1/4 through each cm2. */
CV_KERNEL void cv_set_areas(const cv_moc *m, size_t cell)
{
    for (uint32_t c = m->first_coupling[cell]; c < m->first_coupling[cell + 1]; c++) {
        cv_coupling *to = &m->couplings[c];
        to->area = (float)(2 * (cv_current_in(m, to->out, 0) + cv_current_in(m, to->in, 0)));
    }
    const double volume = cv_cell_volume(m, cell);
    m->cell_volume[cell] = volume;
    for (uint32_t g = 0; g < m->groups; g++) {
        m->grain[cell * m->width + g] = (float)volume;
        m->rescale[cell * m->width + g] = 1;
    }
}

CV_KERNEL void cv_collapse_region(const cv_moc *m, size_t cell, size_t region)
{
    const size_t width = m->width, medium = m->medium[region];
    for (size_t g = 0; g < m->groups; g++) {
        const double amount = cv_max(m->sums[cv_group_at(m, region, g)], 0);
        const size_t row = (medium * m->groups + g) * width, out = (cell * m->groups + g) * width;
        m->amount[cell * width + g] += amount;
        m->collisions[cell * width + g] += amount * m->exact_total[medium * width + g];
        if (m->external && m->shapes[region].volume > 0)
            m->imposed[cell * width + g] += m->external[region * width + g];
        CV_SIMD
        for (size_t to = 0; to < width; to++) {
            m->scattered[out + to] += amount * m->exact_scatter[row + to];
            m->born[out + to] += amount * m->exact_fission[row + to];
        }
    }
}

/* For each cell: its reaction rates. */
CV_KERNEL void cv_collapse(const cv_moc *m, size_t cell)
{
    const size_t first = cell * m->width, entries = (size_t)m->groups * m->width;
    for (size_t at = first; at < first + m->width; at++) {
        m->amount[at] = m->collisions[at] = m->imposed[at] = 0;
        m->factor[at] = 1;
    }
    for (size_t i = cell * entries; i < (cell + 1) * entries; i++)
        m->scattered[i] = m->born[i] = 0;
    const uint32_t *range = m->first_member + cell / m->layers;
    for (uint32_t i = range[0]; i < range[1]; i++)
        cv_collapse_region(m, cell, cv_member_of(m, cell, i));
    for (size_t g = 0; g < m->groups; g++) {
        double yield = 0;
        for (size_t to = 0; to < m->groups; to++)
            yield += m->born[cell * entries + g * m->width + to];
        m->yield[first + g] = (float)yield;
    }
}

/* X, which both cells must find to the same bits. */
CV_KERNEL double cv_exchange(const cv_moc *m, const cv_coupling *to, size_t cell, size_t other,
                             uint32_t g)
{
    const size_t i = cell * m->width + g, j = other * m->width + g;
    if (!(m->amount[i] > CV_LEAST_AMOUNT && m->amount[j] > CV_LEAST_AMOUNT))
        return 0;
    const double total = (m->collisions[i] / m->amount[i] + m->collisions[j] / m->amount[j]) / 2;
    const double flux =
        (m->amount[i] / m->cell_volume[cell] + m->amount[j] / m->cell_volume[other]) / 2;
    return flux * to->area * to->per_distance / (3 * cv_max(total, m->least_total));
}

/* For each cell: what it gains from each neighbour, and all that it loses. */
CV_KERNEL void cv_couple(const cv_moc *m, size_t cell)
{
    for (uint32_t g = 0; g < m->groups; g++) {
        double removal = m->collisions[cell * m->width + g] +
                         m->sums[cv_current_at(m, cv_own_place(m, cell, CV_SLOT_LEAKED)) + g];
        for (uint32_t c = m->first_coupling[cell]; c < m->first_coupling[cell + 1]; c++) {
            const cv_coupling *to = &m->couplings[c];
            const double exchange = cv_exchange(m, to, cell, m->neighbour[c], g);
            m->inflows[(size_t)c * m->width + g] = (float)(cv_current_in(m, to->in, g) + exchange);
            removal += (float)(cv_current_in(m, to->out, g) + exchange);
        }
        m->removal[cell * m->width + g] = removal;
    }
}

/* For each cell: its net loss and its gain from fission, by group and in all. */
CV_KERNEL void cv_balance(const cv_moc *m, size_t cell)
{
    const size_t width = m->width;
    double *loss = m->loss + cell * width, *gain = m->gain + cell * width;
    const double *factor = m->factor + cell * width;
    CV_SIMD
    for (size_t g = 0; g < width; g++) {
        loss[g] = m->removal[cell * width + g] * factor[g];
        gain[g] = 0;
    }
    for (size_t from = 0; from < m->groups; from++) {
        const size_t row = (cell * m->groups + from) * width;
        CV_SIMD
        for (size_t g = 0; g < width; g++) {
            loss[g] -= m->scattered[row + g] * factor[from];
            gain[g] += m->born[row + g] * factor[from];
        }
    }
    for (size_t c = m->first_coupling[cell]; c < m->first_coupling[cell + 1]; c++) {
        CV_SIMD
        for (size_t g = 0; g < width; g++)
            loss[g] -= m->inflows[c * width + g] * m->factor[m->neighbour[c] * width + g];
    }
    double all_loss = 0, all_gain = 0;
    for (size_t g = 0; g < m->groups; g++) {
        all_loss += loss[g];
        all_gain += gain[g];
    }
    m->partial[0][cell] = all_loss;
    m->partial[1][cell] = all_gain;
}

/* For each cell: invert its own equations, with `shift` times its fission among them, by
 * Gauss-Jordan elimination in place. A group that has no flux drops out. */
CV_KERNEL void cv_invert_cell(const cv_moc *m, size_t cell)
{
    const size_t groups = m->groups, width = m->width, first = cell * groups * width;
    float *a = m->inverse + first;
    for (size_t from = 0; from < groups; from++)
        for (size_t g = 0; g < groups; g++) {
            const size_t at = from * width + g;
            a[at] = (float)((from == g ? m->removal[cell * width + g] : 0) -
                            m->scattered[first + at] - m->shift * m->born[first + at]);
        }
    for (size_t p = 0; p < groups; p++) {
        float *pivot = a + p * width;
        const bool is_live = m->amount[cell * width + p] > CV_LEAST_AMOUNT && pivot[p] != 0;
        const float scale = is_live ? 1 / pivot[p] : 0;
        pivot[p] = 1;
        CV_SIMD
        for (size_t g = 0; g < width; g++)
            pivot[g] *= scale;
        for (float *row = a; row < a + groups * width; row += width) {
            const float multiple = row[p];
            if (row == pivot || multiple == 0)
                continue;
            row[p] = 0;
            CV_SIMD
            for (size_t g = 0; g < width; g++)
                row[g] -= multiple * pivot[g];
        }
    }
}

/* For each cell: out = what its equations lack. */
CV_KERNEL void cv_set_residual(const cv_moc *m, size_t cell)
{
    for (size_t at = cell * m->width; at < (cell + 1) * m->width; at++)
        m->operands.out[at] = (float)(m->imposed[at] + m->per_k * m->gain[at] - m->loss[at]);
}

/* For each cell: f = (f + x) a, but never less than a tenth of what it was. It leaves the square of
 * the relative change. */
CV_KERNEL void cv_advance_factors(const cv_moc *m, size_t cell)
{
    double change = 0, total = CV_LEAST_AMOUNT;
    for (size_t at = cell * m->width; at < cell * m->width + m->groups; at++) {
        const double old = m->factor[at];
        m->factor[at] = cv_max((old + m->operands.x[at]) * m->operands.a, 0.1 * old);
        change += m->amount[at] * fabs(m->factor[at] - old);
        total += m->amount[at] * cv_max(old, m->factor[at]);
    }
    m->partial[0][cell] = change / total * (change / total);
}

/* ---- Linear algebra, for each cell and block ----------------------------------------------- */

/* out = what neighbours send in, if their factors are x. */
CV_KERNEL void cv_gather_inflows(const cv_moc *m, size_t item)
{
    const size_t cell = (uint32_t)item / m->blocks, first = (uint32_t)item % m->blocks * CV_BLOCK;
    cv_lanes sum = cv_all_lanes(0);
    for (size_t c = m->first_coupling[cell]; c < m->first_coupling[cell + 1]; c++)
        sum += cv_load(m->inflows + c * m->width + first) *
               cv_load(m->operands.x + (size_t)m->neighbour[c] * m->width + first);
    cv_store(m->operands.out + item * CV_BLOCK, sum);
}

/* out = a y + b (the cell's inverse) x. */
CV_KERNEL void cv_apply_inverse(const cv_moc *m, size_t item)
{
    const size_t cell = (uint32_t)item / m->blocks, first = (uint32_t)item % m->blocks * CV_BLOCK;
    const cv_operands *o = &m->operands;
    cv_lanes sum = cv_all_lanes(0);
    for (size_t from = 0; from < m->groups; from++)
        sum += o->x[cell * m->width + from] *
               cv_load(m->inverse + (cell * m->groups + from) * m->width + first);
    cv_store(o->out + item * CV_BLOCK, o->a * cv_load(o->y + item * CV_BLOCK) + o->b * sum);
}

/* out = x + a y + b z. */
CV_KERNEL void cv_combine(const cv_moc *m, size_t item)
{
    const cv_operands *o = &m->operands;
    const size_t at = item * CV_BLOCK;
    cv_store(o->out + at,
             cv_load(o->x + at) + o->a * cv_load(o->y + at) + o->b * cv_load(o->z + at));
}

/* For each run of CV_DOT_BLOCKS: a partial sum of x . y in each lane. */
CV_KERNEL void cv_multiply(const cv_moc *m, size_t item)
{
    const size_t end = cv_least((item + 1) * CV_DOT_BLOCKS, m->cells * m->blocks) * CV_BLOCK;
    cv_wide_lanes sum = cv_widened(cv_all_lanes(0));
    for (size_t at = item * CV_DOT_BLOCKS * CV_BLOCK; at < end; at += CV_BLOCK)
        sum += cv_widened(cv_load(m->operands.x + at)) * cv_widened(cv_load(m->operands.y + at));
    cv_store_wide(m->partial[0] + item * CV_BLOCK, sum);
}

#endif
