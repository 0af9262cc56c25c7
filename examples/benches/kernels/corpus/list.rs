pairs! {
    bioinformatics {
        smith_waterman
    }
    compression {
        delta_unpack
    }
    cryptography {
        sha256
        ntt
    }
    databases {
        hash_probe
    }
    finance {
        black_scholes
    }
    geometry {
        point_in_polygon
    }
    graphics {
        bvh_trace
    }
    graphs {
        pagerank
    }
    images {
        sobel
    }
    inference {
        rms_norm
        q4_gemv
    }
    signals {
        fir
    }
    simulation {
        lattice_boltzmann
    }
    training {
        adamw
    }
}
