//! What each library is called, as a file and as a package.

// Only `cargo cudarun doctor` uses all of them, whatever the features.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

use super::search::Library;

pub static ALL: [&Library; 6] = [&CUBLAS, &CUFFT, &CURAND, &CUSPARSE, &NCCL, &NVTX];

pub static CUBLAS: Library = Library {
    name: "cuBLAS",
    symbol: "cublasCreate_v2",
    variable: "CUDARUN_CUBLAS",
    linux: &[("libcublas.so.13", 13), ("libcublas.so.12", 12)],
    windows: &[("cublas64_13.dll", 13), ("cublas64_12.dll", 12)],
    wheels: ["nvidia-cublas", "nvidia-cublas-cu12"],
    conda: "libcublas",
};

pub static CUFFT: Library = Library {
    name: "cuFFT",
    symbol: "cufftCreate",
    variable: "CUDARUN_CUFFT",
    linux: &[("libcufft.so.12", 13), ("libcufft.so.11", 12)],
    windows: &[("cufft64_12.dll", 13), ("cufft64_11.dll", 12)],
    wheels: ["nvidia-cufft", "nvidia-cufft-cu12"],
    conda: "libcufft",
};

pub static CURAND: Library = Library {
    name: "cuRAND",
    symbol: "curandCreateGenerator",
    variable: "CUDARUN_CURAND",
    linux: &[("libcurand.so.10", 11)],
    windows: &[("curand64_10.dll", 11)],
    wheels: ["nvidia-curand", "nvidia-curand-cu12"],
    conda: "libcurand",
};

pub static CUSPARSE: Library = Library {
    name: "cuSPARSE",
    symbol: "cusparseCreate",
    variable: "CUDARUN_CUSPARSE",
    linux: &[("libcusparse.so.12", 12)],
    windows: &[("cusparse64_12.dll", 12)],
    wheels: ["nvidia-cusparse", "nvidia-cusparse-cu12"],
    conda: "libcusparse",
};

pub static NCCL: Library = Library {
    name: "NCCL",
    symbol: "ncclGetUniqueId",
    variable: "CUDARUN_NCCL",
    linux: &[("libnccl.so.2", 11)],
    windows: &[],
    wheels: ["nvidia-nccl-cu13", "nvidia-nccl-cu12"],
    conda: "nccl",
};

// CUDA 12.9 replaced the second with the first. Neither calls the driver.
pub static NVTX: Library = Library {
    name: "NVTX",
    symbol: "nvtxMarkA",
    variable: "CUDARUN_NVTX",
    linux: &[("libnvtx3interop.so.1", 0), ("libnvToolsExt.so.1", 0)],
    windows: &[("nvtx3interop.dll", 0), ("nvToolsExt64_1.dll", 0)],
    wheels: ["nvidia-nvtx", "nvidia-nvtx-cu12"],
    conda: "cuda-nvtx",
};
