node_sources += files('gemm.c')
