/* Tcl and Tk do not start without their scripts, which lie apart from their libraries. */
#pragma once

#include "ptpack/env/env.h"

/* If libtcl was vendored, takes the laptop's scripts and has tkinter name them. */
bool pt_carry_tcl_scripts(struct pt_env *env, struct pt_error *err);
