pairs! {
    algebra {
        block_spmv
        cholesky_solve
        cyclic_reduction
        jacobi_eigenvalues
    }
    bioinformatics {
        smith_waterman
        minhash
        myers_distance
        viterbi
        fm_search
    }
    compression {
        delta_unpack
        run_length_decode
        huffman_decode
        bc1_encode
        lz4_decode
    }
    cryptography {
        sha256
        ntt
        chacha20
        keccak
        aes_ctr
        montgomery_power
    }
    databases {
        hash_probe
        group_by
        merge_path
        parse_decimal
        bloom_filter
    }
    finance {
        black_scholes
        binomial_tree
        bond_yield
        backtest
        split_gain
    }
    geometry {
        point_in_polygon
        hilbert_keys
        clip_area
        jump_flood
        voxel_walk
    }
    graphics {
        bvh_trace
        rasterise
        volume_render
        skinning
        deferred_lighting
    }
    graphs {
        pagerank
        bfs_bottom_up
        triangle_count
        random_walk
        floyd_warshall
    }
    images {
        sobel
        median_filter
        resize_bilinear
        nv12_to_rgb
        block_match
    }
    inference {
        rms_norm
        q4_gemv
        rope
        int8_gemm
        top_k_sample
        paged_attention
        depthwise_conv
        swiglu_quantise
    }
    signals {
        fir
        stockham_fft
        biquad_cascade
        beamform
        ldpc_checks
    }
    simulation {
        lattice_boltzmann
        lennard_jones
        tetrahedron_forces
        sph_density
        euler_step
        ising
    }
    training {
        adamw
        cross_entropy
        embedding_backward
        dropout_gelu
        max_pool_backward
        batch_norm_stats
    }
}
