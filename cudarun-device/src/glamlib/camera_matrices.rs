//! View and projection matrices.

/// The functions that take a point to look at, each with its twin that takes a direction.
macro_rules! views {
    ($three:ident $output:ident $at:ident $to:ident) => {
        pub fn $at(eye: $three, centre: $three, up: $three) -> $output {
            $to(eye, (centre - eye).normalize(), up)
        }

        pub fn $to(eye: $three, direction: $three, up: $three) -> $output {
            let rotation = look_to_mat3(direction, up);
            let back = rotation.row(2);
            let shift =
                $three::new(-eye.dot(rotation.row(0)), -eye.dot(rotation.row(1)), eye.dot(-back));
            $output::from_mat3_translation(rotation, shift)
        }
    };
}

/// The same for those that only turn.
macro_rules! turns {
    ($three:ident $output:ident $at:ident $to:ident |$direction:ident, $up:ident| $value:expr) => {
        pub fn $at(eye: $three, centre: $three, up: $three) -> $output {
            $to((centre - eye).normalize(), up)
        }

        pub fn $to($direction: $three, $up: $three) -> $output {
            $value
        }
    };
}

/// `$ahead` is the sign of z in front of the camera, and `$up` that of y at the top of the picture. Depth goes to 1,
/// from 0 if it `$is_half` and otherwise from -1.
macro_rules! projections {
    ($part:ident $four:ident $mat4:ident $ahead:literal $up:literal $is_half:literal) => {
        use crate::glamlib::{$four, $mat4};

        const AHEAD: $part = $ahead;
        const UP: $part = $up;
        const IS_HALF: bool = $is_half;

        fn converging(scale: [$part; 2], skew: [$part; 2], depth: [$part; 2]) -> $mat4 {
            let z = $four::new(skew[0], skew[1], depth[0], AHEAD);
            $mat4::from_cols(
                $four::axis(0, scale[0]),
                $four::axis(1, UP * scale[1]),
                z,
                $four::axis(2, depth[1]),
            )
        }

        fn scales(field_of_view: $part, aspect: $part) -> [$part; 2] {
            let (sine, cosine) = (field_of_view * 0.5).sin_cos();
            [cosine / sine / aspect, cosine / sine]
        }

        fn depths(near: $part, far: $part) -> [$part; 2] {
            let (sum, product) =
                if IS_HALF { (far, far * near) } else { (far + near, 2.0 * far * near) };
            [AHEAD * sum, -product].map(|it| it * (far - near).recip())
        }

        pub fn perspective(field_of_view: $part, aspect: $part, near: $part, far: $part) -> $mat4 {
            converging(scales(field_of_view, aspect), [0.0; 2], depths(near, far))
        }

        pub fn frustum(
            left: $part,
            right: $part,
            bottom: $part,
            top: $part,
            near: $part,
            far: $part,
        ) -> $mat4 {
            let (x, y) = ((right - left).recip(), (top - bottom).recip());
            let skew = [-AHEAD * (left + right) * x, -AHEAD * UP * (bottom + top) * y];
            converging([2.0 * near * x, 2.0 * near * y], skew, depths(near, far))
        }

        pub fn orthographic(
            left: $part,
            right: $part,
            bottom: $part,
            top: $part,
            near: $part,
            far: $part,
        ) -> $mat4 {
            let (x, y, z) =
                ((right - left).recip(), UP * (top - bottom).recip(), (far - near).recip());
            let (span, start) = if IS_HALF { (AHEAD, near) } else { (2.0 * AHEAD, far + near) };
            let shift = $four::new(-(left + right) * x, -(bottom + top) * y, -start * z, 1.0);
            $mat4::from_cols(
                $four::axis(0, 2.0 * x),
                $four::axis(1, 2.0 * y),
                $four::axis(2, span * z),
                shift,
            )
        }
    };
}

macro_rules! with_no_far_plane {
    ($part:ident $mat4:ident) => {
        pub fn perspective_infinite(field_of_view: $part, aspect: $part, near: $part) -> $mat4 {
            converging(scales(field_of_view, aspect), [0.0; 2], [AHEAD, -near])
        }

        pub fn perspective_infinite_reverse(
            field_of_view: $part,
            aspect: $part,
            near: $part,
        ) -> $mat4 {
            converging(scales(field_of_view, aspect), [0.0; 2], [0.0, near])
        }
    };
}

macro_rules! handed {
    ($name:ident $ahead:literal $part:ident $three:ident $four:ident $mat3:ident $mat4:ident $quat:ident $affine:ident
        $($mat3a:ident $affine3a:ident)?) => {
        pub mod $name {
            pub mod view {
                use crate::glamlib::{$affine, $mat3, $mat4, $quat, $three $(, $mat3a, $affine3a)?};

                fn rotation(back: $three, up: $three) -> $mat3 {
                    let right = (-back).cross(up).normalize();
                    $mat3::from_rows(right, right.cross(-back), back)
                }

                turns!($three $mat3 look_at_mat3 look_to_mat3 |direction, up| rotation(direction * $ahead, up));
                turns!($three $quat look_at_quat look_to_quat |direction, up| $quat::from_mat3(&look_to_mat3(direction, up)));
                views!($three $mat4 look_at_mat4 look_to_mat4);
                views!($three $affine look_at_affine3 look_to_affine3);
                $(
                    turns!($three $mat3a look_at_mat3a look_to_mat3a |direction, up| $mat3a::from(look_to_mat3(direction, up)));
                    views!($three $affine3a look_at_affine3a look_to_affine3a);
                )?
            }

            pub mod proj {
                pub mod opengl {
                    projections!($part $four $mat4 $ahead 1.0 false);
                }

                pub mod directx {
                    projections!($part $four $mat4 $ahead 1.0 true);
                    with_no_far_plane!($part $mat4);
                }

                pub mod vulkan {
                    projections!($part $four $mat4 $ahead -1.0 true);
                    with_no_far_plane!($part $mat4);
                }
            }
        }
    };
}

pub mod single {
    handed!(rh -1.0 f32 Vec3 Vec4 Mat3 Mat4 Quat Affine3 Mat3A Affine3A);
    handed!(lh 1.0 f32 Vec3 Vec4 Mat3 Mat4 Quat Affine3 Mat3A Affine3A);
}

pub mod double {
    handed!(rh -1.0 f64 DVec3 DVec4 DMat3 DMat4 DQuat DAffine3);
    handed!(lh 1.0 f64 DVec3 DVec4 DMat3 DMat4 DQuat DAffine3);
}
