/* densities.h - the atoms per barn cm of a material's nuclides, from its amounts and its density.
 *
 * Add each nuclide to zeroed sums, and multiply what that returns by the scale.
 */
#ifndef CV_PROBLEMS_NEUTRONICS_DENSITIES_H
#define CV_PROBLEMS_NEUTRONICS_DENSITIES_H

#include "problems/neutronics/description.h"

typedef struct {
    double amounts, atoms, mass;
} cv_material_sums;

/* A sum of amounts by weight is in g/cm3. */
static inline bool cv_is_in_grams(const cv_material *material)
{
    return material->unit == CV_DENSITY_GRAMS ||
           (material->unit == CV_DENSITY_SUM && material->nuclides[0].is_by_weight);
}

/* `mass` is that of one atom, in neutron masses. */
static inline double cv_add_atoms(cv_material_sums *sums, const cv_constituent *nuclide,
                                  double mass)
{
    const double atoms = nuclide->is_by_weight ? nuclide->amount / mass : nuclide->amount;
    sums->amounts += nuclide->amount;
    sums->atoms += atoms;
    sums->mass += atoms * mass;
    return atoms;
}

/* `grams`, per cm3, replaces the material's own density unless it is 0. */
static inline double cv_atom_scale(const cv_material *material, cv_material_sums sums, double grams)
{
    const double avogadro = 0.602214076, neutron_mass = 1.00866491595; /* 1e24 / mol, and g / mol */
    const double own = material->unit == CV_DENSITY_SUM ? sums.amounts : material->density;
    if (grams > 0 || cv_is_in_grams(material))
        return (grams > 0 ? grams : own) * avogadro / (neutron_mass * sums.mass);
    return own / sums.atoms;
}

#endif
