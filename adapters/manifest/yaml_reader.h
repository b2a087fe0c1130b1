/* Splits YAML text into documents, and each list among them into its items. */
#ifndef ADAPTERS_YAML_READER_H
#define ADAPTERS_YAML_READER_H

#include "manifest/object_sink.h"
#include "manifest/source.h"

/* Reads to the end of the source, whose next byte is at `start`. */
void yaml_reader_run(Source *source, Position start, ObjectSink *sink);

#endif
