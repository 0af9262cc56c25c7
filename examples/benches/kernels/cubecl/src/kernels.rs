//! The kernels of `yardstick.cu`, as a user of CubeCL writes them.

use cubecl::prelude::*;

#[cube(launch, launch_unchecked)]
pub fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    if ABSOLUTE_POS < y.len() {
        y[ABSOLUTE_POS] = fma(a, x[ABSOLUTE_POS], y[ABSOLUTE_POS]);
    }
}

/// Each thread has a vector, as in CubeCL's own kernels of this kind.
#[cube(launch_unchecked)]
pub fn saxpy_vectors<N: Size>(a: f32, x: &[Vector<f32, N>], y: &mut [Vector<f32, N>]) {
    if ABSOLUTE_POS < y.len() {
        y[ABSOLUTE_POS] = fma(Vector::new(a), x[ABSOLUTE_POS], y[ABSOLUTE_POS]);
    }
}

#[cube(launch, launch_unchecked)]
pub fn reduce_sum(x: &[f32], total: &mut [Atomic<f32>]) {
    let mut partial = Shared::<[f32]>::new_slice(8usize);
    let t = UNIT_POS as usize;
    let mut sum = 0.0f32;
    for i in range_stepped(ABSOLUTE_POS, x.len(), (CUBE_COUNT_X * CUBE_DIM) as usize) {
        sum += x[i];
    }
    sum = plane_sum(sum);
    if t % 32 == 0 {
        partial[t / 32] = sum;
    }
    sync_cube();
    if t < 32 {
        let mut share = 0.0f32;
        if t < 8 {
            share = partial[t];
        }
        sum = plane_sum(share);
        if t == 0 {
            total[0].fetch_add(sum);
        }
    }
}

#[cube(launch, launch_unchecked)]
pub fn matmul(n: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    let mut a_tile = Shared::<[f32]>::new_aligned_slice(8usize * 132, 16usize);
    let mut b_tile = Shared::<[f32]>::new_aligned_slice(8usize * 128, 16usize);
    let t = UNIT_POS as usize;
    let row = CUBE_POS_Y as usize * 128;
    let col = CUBE_POS_X as usize * 128;
    let ty = t / 16 * 8;
    let tx = t % 16 * 8;
    let mut acc = Array::<f32>::new(64usize);
    #[unroll]
    for e in 0..64usize {
        acc[e] = 0.0f32;
    }
    for step in 0..n / 8 {
        let k0 = step * 8;
        #[unroll]
        for l in 0..4usize {
            let e = t + l * 256;
            a_tile[e % 8 * 132 + e / 8] = a[(row + e / 8) * n + k0 + e % 8];
            b_tile[e] = b[(k0 + e / 128) * n + col + e % 128];
        }
        sync_cube();
        #[unroll]
        for k in 0..8usize {
            #[unroll]
            for i in 0..8usize {
                let left = a_tile[k * 132 + ty + i];
                #[unroll]
                for j in 0..8usize {
                    acc[i * 8 + j] = fma(left, b_tile[k * 128 + tx + j], acc[i * 8 + j]);
                }
            }
        }
        sync_cube();
    }
    #[unroll]
    for i in 0..8usize {
        #[unroll]
        for j in 0..8usize {
            c[(row + ty + i) * n + col + tx + j] = acc[i * 8 + j];
        }
    }
}
