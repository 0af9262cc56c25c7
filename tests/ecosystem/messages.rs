//! A kernel's messages show the ecosystem's values as the real crates do.

use std::panic::catch_unwind;

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[kernels]
mod failing {
    use glam::{Affine2, IVec2, Mat2, Quat, Vec3, Vec3A};
    use num_complex::Complex;

    #[derive(Debug)]
    #[allow(dead_code)]
    struct Hit {
        normal: Vec3A,
        cell: Option<IVec2>,
    }

    pub fn fail(case: u32) {
        let v = Vec3::new(case as f32, 0.5, -2.0);
        match case {
            0 => assert_eq!(v, Vec3::X),
            1 => panic!("{v:.2} {:?} {}", v.cmplt(Vec3::ONE), Quat::IDENTITY),
            2 => panic!("{:?}", Hit { normal: v.into(), cell: Some(IVec2::NEG_X) }),
            3 => panic!("{} {:?}", Mat2::IDENTITY * v.x, Affine2::from_translation(v.truncate())),
            4 => panic!("{0} {0:?}", Complex::new(v.x, v.z)),
            _ => _ = v[case as usize] + 1.0,
        }
    }

    #[kernel]
    pub fn launch(case: u32) {
        fail(case);
    }
}

#[test]
fn panics_have_the_hosts_text() -> Result<()> {
    let gpu = Gpu::auto()?;
    for case in 0..6 {
        let payload = catch_unwind(|| failing::fail(case)).unwrap_err();
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap();
        let outcome = failing::launch(gpu.grid(1, 1), case).and_then(|()| gpu.sync());
        assert_fails(outcome, ErrorKind::KernelPanic, &[text]);
    }
    Ok(())
}
