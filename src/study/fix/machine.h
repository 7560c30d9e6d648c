/* Other machines than a group has, from the built-in catalogue. */
#pragma once

#include "study/fix/clue.h"

/* With at least these amounts allocatable. If its instance type is in the catalogue and that cloud has one that would
 * do, it is the cheapest such; else it keeps its type, and has only more of those resources. */
KsShape ks_shape_enlarged(const KsClue *clue, const KsShape *shape, KsAmounts wanted);
/* The cheapest other type that is as large, or the same shape if there is none. */
KsShape ks_shape_of_another_type(const KsClue *clue, const KsShape *shape);
/* The same shape if the catalogue lacks the type. */
KsShape ks_shape_retyped(const KsClue *clue, const KsShape *shape, KsSym name);
