/* Widens a contract so that one more sample meets it. */
#ifndef DG_LEARN_H
#define DG_LEARN_H

#include "core/shape/shape.h"

/*
 * A copy of contract that takes in sample. New paths follow their parent's subtree, and are
 * optional if the contract had seen that parent without them. A type that the sample does not fit
 * is merged with the sample's. An absent column becomes optional, unless its parent in the sample
 * is null, an empty array or absent. Rules, overrides and descriptions stay.
 */
extern DgShape *dg_shape_learn(const DgShape *contract, const DgShape *sample);

#endif
