//! The ecosystem's types as elements, arguments and fields, in kernels whose imports are out of their sight.

use cudarun::Result;
use cudarun::prelude::*;
use glam::{
    Affine2, DVec3, EulerRot, Mat2, Mat3A, Quat, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4,
};
use num_complex::Complex32;

#[kernel]
fn spin(points: &[Vec3], angles: Vec3, out: &mut [Vec4]) {
    let turn = Quat::from_euler(EulerRot::YXZ, angles.x, angles.y, angles.z);
    for (i, out) in grid::each(out) {
        *out = (turn.slerp(Quat::IDENTITY, 0.25) * points[i].zyx()).extend(1.0);
    }
}

#[test]
fn a_lone_kernel_takes_vectors() -> Result<()> {
    let gpu = Gpu::auto()?;
    let points: Vec<_> = (0..50).map(|i| glam::vec3(i as f32 / 50.0, 1.0, -0.5)).collect();
    let mut out = gpu.zeros(50)?;
    spin(gpu.fitted(), &gpu.upload(&points)?, Vec3::new(0.3, -1.0, 2.0), &mut out)?;
    let turn = Quat::from_euler(EulerRot::YXZ, 0.3, -1.0, 2.0).slerp(Quat::IDENTITY, 0.25);
    for (found, point) in out.to_vec()?.into_iter().zip(points) {
        assert!(found.abs_diff_eq((turn * point.zyx()).extend(1.0), 1e-5), "{found} from {point}");
    }
    Ok(())
}

#[kernel]
fn transform(signal: &[Complex32], spectrum: &mut [num_complex::Complex<f32>]) {
    for (k, out) in grid::each(spectrum) {
        let step = -std::f32::consts::TAU * k as f32 / signal.len() as f32;
        let terms =
            signal.iter().enumerate().map(|(n, x)| x * Complex32::new(0.0, step * n as f32).exp());
        *out = terms.sum::<Complex32>().sqrt();
    }
}

#[test]
fn a_lone_kernel_takes_complex_numbers() -> Result<()> {
    let gpu = Gpu::auto()?;
    let tone: Vec<_> = (0..16).map(|n| Complex32::I.powu(n) * Complex32::new(3.0, 4.0)).collect();
    let mut spectrum = gpu.zeros(16)?;
    transform(gpu.fitted(), &gpu.upload(&tone)?, &mut spectrum)?;
    for (k, found) in spectrum.to_vec()?.into_iter().enumerate() {
        let expected = if k == 4 { Complex32::new(8.0, 4.0) } else { Complex32::ZERO };
        assert!((found - expected).norm() < 0.02, "{found} at {k}");
    }
    Ok(())
}

#[kernels]
mod bodies {
    use cudarun::prelude::*;

    /// Its fields need every kind of padding.
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(C)]
    pub struct Body {
        pub kind: u8,
        pub cell: glam::UVec2,
        pub position: glam::Vec3A,
        pub mass: f32,
        pub skew: glam::Affine2,
        pub phase: num_complex::Complex32,
        pub sum: cudarun::glam::DVec3,
    }

    impl Body {
        pub fn step(&mut self, frame: &glam::Mat3A) {
            self.position = *frame * self.position;
            self.position.z += self.mass;
            self.cell += u32::from(self.kind);
            self.skew.matrix2.y_axis.x = self.phase.im;
            self.skew.translation = self.skew.transform_point2(self.cell.as_vec2());
            self.sum -= self.position.as_dvec3();
        }
    }

    #[kernel(block = 32)]
    pub fn step(all: &mut [Body], frame: glam::Mat3A, centre: &mut [glam::Vec3A]) {
        let (places, i) = (shared::<[glam::Vec3A; 32]>(), thread::index());
        all[i].step(&frame);
        places[i] = all[i].position;
        block::sync();
        let most = warp::reduce(places[31 - i], glam::Vec3A::max);
        if i == 0 {
            centre[0] = most;
            atomic::add(&mut centre[0].y, 1.0);
        }
    }
}

#[test]
fn a_struct_holds_them() -> Result<()> {
    let gpu = Gpu::auto()?;
    let body = |i: u8| bodies::Body {
        kind: i,
        cell: UVec2::new(1, 2),
        position: Vec3A::new(i.into(), 2.0, -3.0),
        mass: 0.5,
        skew: Affine2::from_mat2_translation(Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]), Vec2::Y),
        phase: Complex32::new(5.0, 6.0),
        sum: DVec3::new(7.0, 8.0, 9.0),
    };
    let mut host: Vec<_> = (0..32).map(body).collect();
    let frame = Mat3A::from_cols_array(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]);
    let (mut all, mut centre) = (gpu.upload(&host)?, gpu.zeros(1)?);
    bodies::step(gpu.over(32), &mut all, frame, &mut centre)?;
    host.iter_mut().for_each(|it| it.step(&frame));
    assert_eq!(all.to_vec()?, host);
    assert_eq!(centre.to_vec()?, [host[31].position + Vec3A::Y]);
    Ok(())
}
