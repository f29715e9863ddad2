/* The text of the files in src/activation/scripts/, which the build embeds. */
#pragma once

extern const char pt_script_activate_csh[];
extern const char pt_script_activate_fish[];
extern const char pt_script_activate_sh[];
extern const char pt_script_changes_sh[];
extern const char pt_script_conda_unpack_sh[];
extern const char pt_script_deactivate_sh[];
extern const char pt_script_functions_sh[];
extern const char pt_script_launch_sh[];
extern const char pt_script_modulefile_lua[];
extern const char pt_script_modulefile_tcl[];
extern const char pt_script_module_sh[];
extern const char pt_script_switch_csh[];
