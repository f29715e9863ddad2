/* The files in /dev through which programs reach a GPU. */
#pragma once

#include <stdbool.h>

/* Whether a program that computes on a GPU opens it. */
bool pt_is_gpu_device(const char *path);
/* Those, and the others that their drivers need. */
bool pt_is_gpu_driver_device(const char *path);
