/* What on the laptop should not travel unasked. */
#pragma once

#include <stdbool.h>

/*
 * Keys, tokens and settings, their folders, and links to any. This errs on the side of keeping a
 * file at home. `home` is from pt_real_home().
 */
bool pt_is_personal_file(const char *home, const char *path);
/* A .env file, a stored token or a private key: the part of those that is beyond doubt. */
bool pt_is_secret_file(const char *path);
