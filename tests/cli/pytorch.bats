#!/usr/bin/env bats
# The main job, on the env that it is for.
load ../helpers/common

@test "PyTorch is refused for glibc 2.17 because of onednn, and with --allow it runs there" {
    need_node
    source=$(torch_env)
    mkdir node
    run -1 ptpack "$source" --target-glibc 2.17 -o node/torch.tar.zst
    [[ $output == *onednn*libdnnl*GLIBC_2.27* && -z $(ls -A node) ]]
    ptpack -q "$source" --target-glibc 2.17 --allow onednn -o node/torch.tar.zst

    dest=/work$source/and/longer
    on_node 2.17 -- ./ptunpack torch.tar.zst "$dest"
    on_node 2.17 -- "$dest/bin/pip" --version
    on_node 2.17 -- sh -ec ". $dest/bin/activate; exec python -" <<'END'
import curses, os, ssl, sysconfig, torch, torchvision
result = torch.nn.functional.conv2d(torch.ones(1, 1, 4, 4), torch.ones(1, 1, 3, 3))
assert result.flatten().tolist() == [9] * 4
assert ssl.create_default_context().get_ca_certs()
curses.setupterm("xterm-256color", 1)
assert curses.tigetnum("colors") == 256
assert os.path.isfile(os.path.join(sysconfig.get_config_var("INCLUDEPY"), "Python.h"))
END
    rm -r node
}
