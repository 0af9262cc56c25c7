//! Compresses each four by four tile of a texture to two colours and sixteen two-bit choices.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn to_565([r, g, b]: [i32; 3]) -> u32 {
        ((r >> 3) << 11 | (g >> 2) << 5 | b >> 3) as u32
    }

    #[kernel(block = 128)]
    pub fn bc1_encode(width: u32, pixels: &[U8x4], tiles: &mut [U32x2]) {
        let tile = thread::index() as u32;
        if tile as usize >= tiles.len() {
            return;
        }
        let corner = tile / (width / 4) * 4 * width + tile % (width / 4) * 4;
        let mut texels = [[0i32; 3]; 16];
        for (k, texel) in (0..).zip(&mut texels) {
            let pixel = pixels[(corner + k / 4 * width + k % 4) as usize];
            *texel = [pixel.x.into(), pixel.y.into(), pixel.z.into()];
        }
        let low = [0, 1, 2].map(|c: usize| texels.iter().map(|texel| texel[c]).min().unwrap());
        let high = [0, 1, 2].map(|c: usize| texels.iter().map(|texel| texel[c]).max().unwrap());
        let third =
            |near: [i32; 3], far: [i32; 3]| [0, 1, 2].map(|c: usize| (2 * near[c] + far[c]) / 3);
        let palette = [high, low, third(high, low), third(low, high)];
        let mut choices = 0;
        for (k, texel) in texels.iter().enumerate() {
            let error = |colour: &[i32; 3]| {
                colour.iter().zip(texel).map(|(a, b)| (a - b).pow(2)).sum::<i32>()
            };
            let (nearest, _) =
                palette.iter().enumerate().min_by_key(|(_, colour)| error(colour)).unwrap();
            choices |= (nearest as u32) << (2 * k);
        }
        tiles[tile as usize] = U32x2::new(to_565(high) | to_565(low) << 16, choices);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (width, height) = bench.size((40usize, 16), (8192, 4096));
    let n = width * height / 16;
    let pixels =
        bench.repeating(16 * n, |random| U8x4::from_array((random.bits() as u32).to_le_bytes()))?;
    let mut tiles = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        bc1_encode(width as u32, &pixels, &mut tiles),
        [n],
        Exact
    )
}
