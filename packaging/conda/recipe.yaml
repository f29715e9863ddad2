# packaging/release builds this, from the same static programs as the tarball and the wheel.
package:
  name: ptpack
  version: ${{ env.get("PTPACK_VERSION") }}

source:
  path: ${{ env.get("PTPACK_TREE") }}
  use_gitignore: false

build:
  number: 0
  script: cp -R bin libexec share "$PREFIX/"
  # The programs hold no prefix, and those of the other architecture must stay as they are.
  dynamic_linking:
    binary_relocation: false
  prefix_detection:
    ignore: true

requirements:
  run:
    - bubblewrap
    - patchelf
    - squashfs-tools >=4.5

about:
  summary: Move a conda env or venv to a cluster with no network, no root and an old glibc
  license_file: share/doc/ptpack/NOTICES
