pairs! {
    algebra {
        block_spmv
        cholesky_solve
    }
    bioinformatics {
        smith_waterman
        minhash
        myers_distance
    }
    compression {
        delta_unpack
        run_length_decode
        huffman_decode
    }
    cryptography {
        sha256
        ntt
        chacha20
        keccak
    }
    databases {
        hash_probe
        group_by
        merge_path
    }
    finance {
        black_scholes
        binomial_tree
        bond_yield
    }
    geometry {
        point_in_polygon
        hilbert_keys
        clip_area
    }
    graphics {
        bvh_trace
        rasterise
        volume_render
    }
    graphs {
        pagerank
        bfs_bottom_up
        triangle_count
    }
    images {
        sobel
        median_filter
        resize_bilinear
    }
    inference {
        rms_norm
        q4_gemv
        rope
        int8_gemm
        top_k_sample
    }
    signals {
        fir
        stockham_fft
        biquad_cascade
    }
    simulation {
        lattice_boltzmann
        lennard_jones
        tetrahedron_forces
    }
    training {
        adamw
        cross_entropy
        embedding_backward
        dropout_gelu
    }
}
