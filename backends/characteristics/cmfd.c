/* cmfd.c - inverse iteration with Wielandt's shift, each step by BiCGStab (van der Vorst, 1992).
 *
 * A step solves for a correction, in floats, from a residual in doubles. So it may be rough, and
 * the answer is still exact. The preconditioner is the inverse of each cell's own equations.
 */
#include "backends/characteristics/cmfd.h"

enum {
    MOST_STEPS = 24,
    MOST_KRYLOV_STEPS = 400,
    SMALL_SYSTEM = 1 << 12 /* unknowns; so few cost nothing beside a sweep */
};

static const double least_gap = 0.01, krylov_reduction = 0.1;

cv_cmfd cv_cmfd_open(cv_moc_device *device, cv_moc *m, bool is_eigenvalue)
{
    cv_cmfd c = {.device = device, .model = m, .is_eigenvalue = is_eigenvalue, .gap = 1};
    const size_t size = m->cells * m->width;
    float **vectors[] = {&c.step,         &c.residual, &c.shadow, &c.search,   &c.image,
                         &c.second_image, &c.spare,    &m->yield, &m->rescale, &m->grain};
    double **rates[] = {&m->amount, &m->collisions, &m->removal, &m->imposed,    &m->factor,
                        &m->loss,   &m->gain,       m->partial,  m->partial + 1, &m->cell_volume};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = cv_moc_array(device, size, sizeof(float));
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        *rates[i] = cv_moc_array(device, size, sizeof(double));
    m->scattered = cv_moc_array(device, size * m->groups, sizeof(double));
    m->born = cv_moc_array(device, size * m->groups, sizeof(double));
    m->inverse = cv_moc_array(device, size * m->groups, sizeof(float));
    m->inflows = cv_moc_array(device, m->coupling_count * m->width, sizeof(float));
    return c;
}

static void on_cells(cv_cmfd *c, cv_moc_launch *kernel, cv_operands operands)
{
    c->model->operands = operands;
    kernel(c->device->executor, c->model, c->model->cells);
}

static void on_blocks(cv_cmfd *c, cv_moc_launch *kernel, cv_operands operands)
{
    c->model->operands = operands;
    kernel(c->device->executor, c->model, c->model->cells * c->model->blocks);
}

static double dot(cv_cmfd *c, const float *x, const float *y)
{
    cv_moc *m = c->model;
    const size_t runs = (m->cells * m->blocks + CV_DOT_BLOCKS - 1) / CV_DOT_BLOCKS;
    m->operands = (cv_operands){.x = x, .y = y};
    c->device->kernels->multiply(c->device->executor, m, runs);
    return cv_moc_sum(c->device, m->partial[0], runs * CV_BLOCK);
}

/* out = x + a y + b z. */
static void combine(cv_cmfd *c, float *out, const float *x, double a, const float *y, double b,
                    const float *z)
{
    on_blocks(c, c->device->kernels->combine, (cv_operands){out, x, y, z, (float)a, (float)b});
}

/* The preconditioned operator. */
static void apply(cv_cmfd *c, float *out, const float *x)
{
    const cv_moc_kernels *kernels = c->device->kernels;
    on_blocks(c, kernels->gather_inflows, (cv_operands){.out = c->spare, .x = x});
    on_blocks(c, kernels->apply_inverse, (cv_operands){out, c->spare, x, NULL, 1, -1});
}

static bool is_usable(double coefficient)
{
    return fabs(coefficient) < 1e20 && coefficient != 0;
}

/* Find `step`, from the residual of the model's last balance. */
static void find_step(cv_cmfd *c)
{
    convoy_executor *executor = c->device->executor;
    const size_t bytes = c->model->cells * c->model->width * sizeof(float);
    float *r = c->residual, *p = c->search, *v = c->image, *t = c->second_image;
    convoy_clear(executor, c->step, bytes);
    on_cells(c, c->device->kernels->set_residual, (cv_operands){.out = c->spare});
    on_blocks(c, c->device->kernels->apply_inverse,
              (cv_operands){r, c->spare, c->step, NULL, 0, 1});
    convoy_copy(executor, c->shadow, r, bytes);
    convoy_copy(executor, p, r, bytes);
    double rho = dot(c, r, r);
    const double enough = rho * krylov_reduction * krylov_reduction;
    for (int n = 0; n < MOST_KRYLOV_STEPS; n++) {
        apply(c, v, p);
        const double alpha = rho / dot(c, c->shadow, v);
        if (!is_usable(alpha))
            return;
        combine(c, r, r, -alpha, v, 0, v);
        apply(c, t, r);
        const double omega = dot(c, t, r) / dot(c, t, t);
        combine(c, c->step, c->step, alpha, p, is_usable(omega) ? omega : 0, r);
        if (!is_usable(omega))
            return;
        combine(c, r, r, -omega, t, 0, t);
        const double next = dot(c, c->shadow, r), beta = next / rho * (alpha / omega);
        if (dot(c, r, r) <= enough || !is_usable(beta))
            return;
        combine(c, p, r, beta, p, -beta * omega, v);
        rho = next;
    }
}

double cv_cmfd_weigh(cv_cmfd *c)
{
    cv_moc *m = c->model;
    on_cells(c, c->device->kernels->balance, (cv_operands){0});
    const double gain = cv_moc_sum(c->device, m->partial[1], m->cells);
    if (c->is_eigenvalue)
        m->per_k = cv_moc_sum(c->device, m->partial[0], m->cells) / gain;
    return gain;
}

/* Invert the cells again only if the shift has strayed far from where it should be. */
static void set_shift(cv_cmfd *c, bool must)
{
    cv_moc *m = c->model;
    const double gap = 1 - m->shift / m->per_k;
    if (!must && (!c->is_eigenvalue || (gap > 0.7 * c->gap && gap < 2 * c->gap)))
        return;
    m->shift = c->is_eigenvalue ? m->per_k * (1 - c->gap) : m->per_k;
    on_cells(c, c->device->kernels->invert_cell, (cv_operands){0});
}

/* The shift closes in on 1/k as the factors settle. If it has passed the true one, a step turns the
 * flux negative, and is tried again from further off. */
void cv_cmfd_solve(cv_cmfd *c, double last_change)
{
    cv_moc *m = c->model;
    const double reduction = m->cells * m->groups < SMALL_SYSTEM ? 1e-3 : 0.1;
    double first = 0.2 * last_change;
    for (int n = 0; n < MOST_STEPS; n++) {
        const double gain = cv_cmfd_weigh(c);
        set_shift(c, n == 0);
        find_step(c);
        const double growth = c->is_eigenvalue ? 1 + dot(c, m->yield, c->step) / gain : 1;
        if (!(growth > 0.05 && isfinite(dot(c, c->step, c->step)))) {
            if (!c->is_eigenvalue || c->gap == 1)
                return;
            c->gap = fmin(4 * c->gap, 1);
            continue;
        }
        on_cells(c, c->device->kernels->advance_factors,
                 (cv_operands){.x = c->step, .a = (float)(1 / growth)});
        const double change =
            sqrt(cv_moc_sum(c->device, m->partial[0], m->cells) / (double)m->cells);
        const bool is_close = c->gap <= 4 * least_gap || !c->is_eigenvalue;
        c->gap = fmin(fmax(fmax(change, c->gap / 2), least_gap), 1);
        first = fmax(first, change);
        if (change < 1e-9 || (is_close && change < reduction * first))
            return;
    }
}
