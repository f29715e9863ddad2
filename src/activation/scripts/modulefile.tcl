#%Module1.0
# For Environment Modules. No Tcl quoting suits every path, so the next line is read back.
# prefix: "@PREFIX@"

module-whatis "An environment packed by ptpack"
proc ModulesHelp {} {
    puts stderr "Sets what the environment's bin/activate would set."
}

if {[module-info mode load] || [module-info mode remove] || [module-info mode display]} {
    set stream [open $ModulesCurrentModulefile]
    regexp -line {^# prefix: "(.*)"$} [read $stream] line prefix
    close $stream
    if {![file isdirectory $prefix/.ptpack/shell]} {
        set prefix [file dirname [file dirname [file dirname $ModulesCurrentModulefile]]]
    }

    set changes [exec /bin/sh $prefix/.ptpack/shell/module.sh $prefix 2>@stderr]
    foreach {action name value} [split $changes \036] {
        switch -- $action {
            prepend { prepend-path $name $value }
            set { setenv $name $value }
        }
    }
}
