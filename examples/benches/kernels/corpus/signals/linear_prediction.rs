//! Each frame's predictor, by autocorrelation and Levinson's recursion. A warp has a frame.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const FRAME: usize = 320;
    const ORDER: usize = 12;

    fn levinson(lags: &[f32; ORDER + 1]) -> [f32; ORDER] {
        let (mut taps, mut error) = ([0.0f32; ORDER], lags[0]);
        for m in 0..ORDER {
            let rest = taps[..m]
                .iter()
                .zip(lags[1..=m].iter().rev())
                .fold(lags[m + 1], |sum, (tap, lag)| (-tap).mul_add(*lag, sum));
            let (reflection, old) = (rest / error, taps);
            for k in 0..m {
                taps[k] = (-reflection).mul_add(old[m - 1 - k], old[k]);
            }
            taps[m] = reflection;
            error *= (-reflection).mul_add(reflection, 1.0);
        }
        taps
    }

    #[kernel(block = 128)]
    pub fn linear_prediction(samples: &[i16], predictors: &mut [[f32; ORDER]]) {
        let (index, lane) = (thread::index() / 32, warp::lane() as usize);
        let Some(frame) = samples.chunks_exact(FRAME).nth(index) else { return };
        let mut lags = [0.0f32; ORDER + 1];
        for at in (lane..FRAME).step_by(32) {
            for (lag, &later) in lags.iter_mut().zip(&frame[at..]) {
                *lag = f32::from(frame[at]).mul_add(f32::from(later), *lag);
            }
        }
        let lags = lags.map(warp::sum);
        if lane == 0 {
            predictors[index] = levinson(&lags);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let frames = bench.size(5usize, 1 << 17);
    let samples = bench.repeating(frames * 320, |random| random.bits() as i16)?;
    let mut predictors = bench.zeros(frames)?;
    pair!(
        bench,
        grid(frames.div_ceil(4), 128),
        linear_prediction(&samples, &mut predictors),
        [frames],
        Within(1e-3)
    )
}
