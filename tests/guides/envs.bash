# The engines that come from conda-forge.

mpi_env() {
    real_env mpi python=3.12 openmpi mpi4py
}

spark_env() {
    real_env spark python=3.12 pyspark
}

apptainer_env() {
    real_env apptainer apptainer
}

openssh_env() {
    real_env openssh openssh
}

conda_pack_env() {
    real_env conda-pack python=3.12 conda conda-pack=0.9
}

# Small, with symlinks and a path to relocate.
zlib_env() {
    real_env zlib zlib
}
