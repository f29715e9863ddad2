/* What on the laptop should not travel unasked. */
#pragma once

#include <stdbool.h>

/* A folder that holds much besides any one env or project: /usr, /opt, the home folder. */
bool pt_is_shared_folder(const char *path);
/* A .env file, a stored token or a private key. */
bool pt_is_secret_file(const char *path);
