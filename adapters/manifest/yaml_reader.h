/* Cuts YAML text into documents, and the lists among them into items. */
#ifndef ADAPTERS_YAML_READER_H
#define ADAPTERS_YAML_READER_H

#include "manifest/delivery.h"
#include "manifest/source.h"

/* Reads to the end of the source, whose next byte is at `start`. */
void yaml_reader_run(Source *source, Position start, Delivery *delivery);

#endif
