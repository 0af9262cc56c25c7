pairs! {
    algebra {
        block_spmv
        cholesky_solve
        cyclic_reduction
    }
    bioinformatics {
        smith_waterman
        minhash
        myers_distance
        viterbi
    }
    compression {
        delta_unpack
        run_length_decode
        huffman_decode
        bc1_encode
    }
    cryptography {
        sha256
        ntt
        chacha20
        keccak
        aes_ctr
    }
    databases {
        hash_probe
        group_by
        merge_path
        parse_decimal
    }
    finance {
        black_scholes
        binomial_tree
        bond_yield
        backtest
    }
    geometry {
        point_in_polygon
        hilbert_keys
        clip_area
        jump_flood
    }
    graphics {
        bvh_trace
        rasterise
        volume_render
        skinning
    }
    graphs {
        pagerank
        bfs_bottom_up
        triangle_count
        random_walk
    }
    images {
        sobel
        median_filter
        resize_bilinear
        nv12_to_rgb
    }
    inference {
        rms_norm
        q4_gemv
        rope
        int8_gemm
        top_k_sample
        paged_attention
        depthwise_conv
    }
    signals {
        fir
        stockham_fft
        biquad_cascade
        beamform
    }
    simulation {
        lattice_boltzmann
        lennard_jones
        tetrahedron_forces
        sph_density
    }
    training {
        adamw
        cross_entropy
        embedding_backward
        dropout_gelu
        max_pool_backward
    }
}
