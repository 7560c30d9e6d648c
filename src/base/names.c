#include "base/names.h"

#include <stddef.h>

#define DEFINE_NAME(name, text) const char name[] = text;
KS_NAMES(DEFINE_NAME)

#define LIST_NAME(name, text) name,
const char *const ks_names[] = {KS_NAMES(LIST_NAME) NULL};
