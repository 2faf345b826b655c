node_sources += files('gemm.c', 'product.c', 'rank_update.c', 'symmetric.c', 'triangular.c')
