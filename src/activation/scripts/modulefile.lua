-- For Lmod, whose reading of Tcl fails on paths with spaces and garbles those beyond ASCII.
local prefix = [=======[@PREFIX@]=======]

whatis("An environment packed by ptpack")
help("Sets what the environment's bin/activate would set.")

if mode() == "load" or mode() == "unload" or mode() == "show" then
    if not isDir(prefix .. "/.ptpack/shell") then
        prefix = myFileName():match("(.*)/%.ptpack/modulefiles/") or prefix
    end
    if mode() == "load" and not isDir(prefix .. "/.ptpack/shell") then
        LmodError("the environment is not at " .. prefix)
    end

    local quoted = "'" .. prefix:gsub("'", "'\\''") .. "'"
    local changes = capture("/bin/sh " .. quoted .. "/.ptpack/shell/module.sh " .. quoted)
    for action, name, value in changes:gmatch("(.-)\030(.-)\030(.-)\030") do
        if action == "prepend" then
            prepend_path(name, value)
        else
            setenv(name, value)
        end
    end
end
