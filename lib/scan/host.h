/* The files of the host's toolchain that carry NVIDIA's containers. */
#pragma once

#include "scan/scan.h"

/* Each function adds what it finds, and returns NULL or what is wrong with the file. */
const char *scan_containers(struct span bytes, bool relocatable, struct scan *scan);
const char *scan_host_file(struct span file, struct scan *scan);

/* SCAN_OTHER if it is no such file. */
enum scan_kind scan_host_kind(struct span file);
