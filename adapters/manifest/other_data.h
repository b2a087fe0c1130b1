/* Tells files of other data, such as a dump's metrics or a chart's values, from manifests. */
#ifndef ADAPTERS_OTHER_DATA_H
#define ADAPTERS_OTHER_DATA_H

#include "support/support.h"

/*
 * Whether a regular file is valid YAML or JSON in which nothing looks like a Kubernetes object. A
 * file that does not parse may be a broken manifest, so it does not count. The file is rewound.
 */
bool is_other_data(FILE *file);

#endif
