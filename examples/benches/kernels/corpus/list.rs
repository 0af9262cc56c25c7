pairs! {
    algebra {
        block_spmv
        cholesky_solve
        cyclic_reduction
        jacobi_eigenvalues
        pivoted_determinant
        matrix_exponential
    }
    bioinformatics {
        smith_waterman
        minhash
        myers_distance
        viterbi
        fm_search
        genotype_calls
    }
    compression {
        delta_unpack
        run_length_decode
        huffman_decode
        bc1_encode
        lz4_decode
        rans_encode
        adpcm_encode
    }
    cryptography {
        sha256
        ntt
        chacha20
        keccak
        aes_ctr
        montgomery_power
        poseidon
        siphash
    }
    databases {
        hash_probe
        group_by
        merge_path
        parse_decimal
        bloom_filter
        decimal_sum
        like_match
    }
    finance {
        black_scholes
        binomial_tree
        bond_yield
        backtest
        split_gain
        heston_barrier
        order_auction
    }
    geometry {
        point_in_polygon
        hilbert_keys
        clip_area
        jump_flood
        voxel_walk
        meshlet_bounds
        farthest_points
    }
    graphics {
        bvh_trace
        rasterise
        volume_render
        skinning
        deferred_lighting
        gaussian_splats
        temporal_resolve
        glyph_coverage
        cull_instances
        solid_modelling
        probe_harmonics
        horizon_occlusion
    }
    graphs {
        pagerank
        bfs_bottom_up
        triangle_count
        random_walk
        floyd_warshall
        label_propagation
        greedy_colouring
    }
    images {
        sobel
        median_filter
        resize_bilinear
        nv12_to_rgb
        block_match
        bilateral
        demosaic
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
        fp8_gemv
        expert_router
        selective_scan
        winograd_input
        box_suppression
        window_attention
        roi_align
        code_scan
    }
    signals {
        fir
        stockham_fft
        biquad_cascade
        beamform
        ldpc_checks
        time_warp
        radar_peaks
    }
    simulation {
        lattice_boltzmann
        lennard_jones
        tetrahedron_forces
        sph_density
        euler_step
        ising
        boris_push
        seismic_wave
        cross_sections
        neuron_channels
        material_points
        kepler_orbits
        spectral_elements
    }
    training {
        adamw
        cross_entropy
        embedding_backward
        dropout_gelu
        max_pool_backward
        batch_norm_stats
        cast_transpose
        layer_norm_backward
        ctc_loss
        advantages
    }
}
