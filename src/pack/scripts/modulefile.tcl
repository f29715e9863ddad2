#%Module1.0
# For Environment Modules and Lmod. No Tcl quoting suits every path, so the next line is read back.
# prefix: "@PREFIX@"

set stream [open $ModulesCurrentModulefile]
regexp -line {^# prefix: "(.*)"$} [read $stream] line prefix
close $stream
if {![file isdirectory $prefix/.ptpack/shell]} {
    set prefix [file dirname [file dirname [file dirname $ModulesCurrentModulefile]]]
}

module-whatis "An environment packed by ptpack"
proc ModulesHelp {} {
    puts stderr "Sets what the environment's bin/activate would set."
}

prepend-path PATH $prefix/bin

# Activating in an empty environment gives the same answer when loading and when unloading.
if {[module-info mode load] || [module-info mode remove] || [module-info mode display]} {
    set search_paths {
        PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH MANPATH PYTHONPATH PERL5LIB PKG_CONFIG_PATH
        CMAKE_PREFIX_PATH XDG_DATA_DIRS
    }
    set system_path /usr/bin:/bin
    set command [list /usr/bin/env -i PATH=$system_path]
    foreach name {HOME USER} {
        if {[info exists ::env($name)]} {
            lappend command $name=$::env($name)
        }
    }
    lappend command /bin/sh $prefix/.ptpack/shell/changes.sh $prefix module activate 2>@stderr

    foreach {name value} [lrange [split [eval exec $command] \036] 0 end-1] {
        if {[regexp {^_?PTPACK_} $name]} {
            continue
        } elseif {[lsearch -exact $search_paths $name] < 0} {
            setenv $name $value
            continue
        }
        set folders {}
        foreach folder [split $value :] {
            if {[string first :$folder: ::$prefix/bin:$system_path:] < 0} {
                lappend folders $folder
            }
        }
        if {[llength $folders]} {
            prepend-path $name [join $folders :]
        }
    }
}
