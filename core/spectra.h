/* spectra.h - sample the normal law, and the two closed forms of fission spectra. */
#ifndef CV_CORE_SPECTRA_H
#define CV_CORE_SPECTRA_H

#include "core/maths.h"
#include "core/random.h"

/* Mean 0 and variance 1 (Box and Muller, 1958). */
CV_KERNEL double cv_sample_normal(cv_stream *stream)
{
    const double radius = sqrt(2 * cv_exponential(cv_uniform(stream)));
    return radius * cv_uniform_heading(cv_uniform(stream)).x;
}

/* Density sqrt(E) exp(-E / a) sinh(sqrt(b E)) / sqrt(b E), or sqrt(E) exp(-E / a) for b = 0.
 *
 * That is the energy of a Maxwellian gas of temperature a that drifts with the energy a^2 b / 4.
 * Its motion along the drift is normal, and the energy across the drift is exponential. */
CV_ROUTINE double cv_sample_watt(cv_stream *stream, double a, double b)
{
    const double along = sqrt(0.5 * a) * cv_sample_normal(stream) + 0.5 * a * sqrt(b);
    return along * along + a * cv_exponential(cv_uniform(stream));
}

CV_KERNEL double cv_sample_maxwell(cv_stream *stream, double temperature)
{
    return cv_sample_watt(stream, temperature, 0);
}

#endif
