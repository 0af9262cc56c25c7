//! Square matrices, kept as columns, and their algebra.

use super::vectors::*;

/// `$plain` is the vector that the diagonal is. Each column comes with its index and its part of a vector.
macro_rules! matrix {
    ($ty:ident $make:ident $part:ident $column:ident $plain:ident $align:literal $len:literal $count:literal
        [$mul_vec:ident $transpose_mul_vec:ident $mul_mat:ident $add_mat:ident $sub_mat:ident]
        [$($axis:ident $index:literal $field:ident)*] [$($later:ident $later_field:ident)*]) => {
        #[derive(Clone, Copy, PartialEq)]
        #[repr(C, align($align))]
        pub struct $ty {
            $(pub $axis: $column),*
        }

        pub const fn $make($($axis: $column),*) -> $ty {
            $ty { $($axis),* }
        }

        impl $ty {
            pub const ZERO: Self = Self { $($axis: $column::ZERO),* };
            pub const IDENTITY: Self = Self { $($axis: $column::axis($index, 1.0)),* };
            pub const NAN: Self = Self { $($axis: $column::NAN),* };

            pub const fn from_cols($($axis: $column),*) -> Self {
                Self { $($axis),* }
            }

            pub fn from_rows($($axis: $column),*) -> Self {
                Self { $($axis),* }.transpose()
            }

            pub fn from_diagonal(diagonal: $plain) -> Self {
                Self { $($axis: $column::axis($index, diagonal.$field)),* }
            }

            pub fn from_cols_slice(slice: &[$part]) -> Self {
                let column = |start: usize| $column::new($(slice[start + $index]),*);
                Self { $($axis: column($index * $len)),* }
            }

            pub fn from_cols_array(parts: &[$part; $count]) -> Self {
                Self::from_cols_slice(parts)
            }

            pub fn from_cols_array_2d(columns: &[[$part; $len]; $len]) -> Self {
                Self { $($axis: $column::from_array(columns[$index])),* }
            }

            pub fn from_rows_slice(slice: &[$part]) -> Self {
                Self::from_cols_slice(slice).transpose()
            }

            pub fn from_rows_array(parts: &[$part; $count]) -> Self {
                Self::from_rows_slice(parts)
            }

            pub fn write_cols_to_slice(&self, slice: &mut [$part]) {
                let mut write = |start: usize, column: $column| { $(slice[start + $index] = column.$field;)* };
                $(write($index * $len, self.$axis);)*
            }

            pub fn to_cols_array(&self) -> [$part; $count] {
                let mut parts = [0.0; $count];
                self.write_cols_to_slice(&mut parts);
                parts
            }

            pub fn to_cols_array_2d(&self) -> [[$part; $len]; $len] {
                [$(self.$axis.to_array()),*]
            }

            pub fn to_rows_array(&self) -> [$part; $count] {
                self.transpose().to_cols_array()
            }

            pub fn col(&self, index: usize) -> $column {
                match index {
                    $($index => self.$axis,)*
                    _ => panic!("index out of bounds"),
                }
            }

            pub fn col_mut(&mut self, index: usize) -> &mut $column {
                match index {
                    $($index => &mut self.$axis,)*
                    _ => panic!("index out of bounds"),
                }
            }

            pub fn row(&self, index: usize) -> $column {
                self.transpose().col(index)
            }

            pub fn set_row(&mut self, index: usize, row: $column) {
                assert!(index < $len, "index out of bounds");
                let rows = self.transpose();
                *self = Self::from_rows($(if index == $index { row } else { rows.$axis }),*);
            }

            pub fn diagonal(&self) -> $column {
                $column::new($(self.$axis.$field),*)
            }

            /// A number from each column.
            fn gather(self, pick: impl Fn($column) -> $part) -> $column {
                $column::new($(pick(self.$axis)),*)
            }

            fn map(self, apply: impl Fn($column) -> $column) -> Self {
                Self { $($axis: apply(self.$axis)),* }
            }

            pub fn transpose(&self) -> Self {
                Self { $($axis: self.gather(|column| column.$field)),* }
            }

            pub fn is_finite(&self) -> bool {
                $(self.$axis.is_finite())&*
            }

            pub fn is_nan(&self) -> bool {
                $(self.$axis.is_nan())|*
            }

            pub fn abs_diff_eq(&self, other: Self, tolerance: $part) -> bool {
                $(self.$axis.abs_diff_eq(other.$axis, tolerance))&*
            }

            pub fn abs(&self) -> Self {
                self.map($column::abs)
            }

            pub fn recip(&self) -> Self {
                self.map($column::recip)
            }

            pub fn try_inverse(&self) -> Option<Self> {
                let inverse = self.inverse();
                if inverse.is_finite() { Some(inverse) } else { None }
            }

            pub fn inverse_or_zero(&self) -> Self {
                self.try_inverse().unwrap_or(Self::ZERO)
            }

            pub fn $mul_vec(&self, v: $column) -> $column {
                self.x_axis * v.x $(+ self.$later * v.$later_field)*
            }

            pub fn $transpose_mul_vec(&self, v: $column) -> $column {
                self.gather(|column| column.dot(v))
            }

            pub fn $mul_mat(&self, other: &Self) -> Self {
                other.map(|column| self.$mul_vec(column))
            }

            pub fn $add_mat(&self, other: &Self) -> Self {
                Self { $($axis: self.$axis + other.$axis),* }
            }

            pub fn $sub_mat(&self, other: &Self) -> Self {
                Self { $($axis: self.$axis - other.$axis),* }
            }

            pub fn mul_scalar(&self, factor: $part) -> Self {
                self.map(|column| column * factor)
            }

            pub fn div_scalar(&self, divisor: $part) -> Self {
                self.map(|column| column / divisor)
            }

            pub fn mul_diagonal_scale(&self, scale: $plain) -> Self {
                Self { $($axis: self.$axis * scale.$field),* }
            }
        }

        impl Default for $ty {
            fn default() -> Self {
                Self::IDENTITY
            }
        }

        binary!(Add add: $ty $ty -> $ty, |a, b| a.$add_mat(&b));
        binary!(Sub sub: $ty $ty -> $ty, |a, b| a.$sub_mat(&b));
        binary!(Mul mul: $ty $ty -> $ty, |a, b| a.$mul_mat(&b));
        binary!(Mul mul: $ty $column -> $column, |a, b| a.$mul_vec(b));
        binary!(Mul mul: $ty $part -> $ty, |a, b| a.mul_scalar(b));
        binary!(Mul mul: $part $ty -> $ty, |a, b| b.mul_scalar(a));
        binary!(Div div: $ty $part -> $ty, |a, b| a.div_scalar(b));
        binary!(Div div: $part $ty -> $ty, |a, b| b.map(|column| a / column));
        unary!(Neg neg: $ty, |a| a.map(|column| -column));
        assigning!($ty: Add add AddAssign add_assign Sub sub SubAssign sub_assign
            Mul mul MulAssign mul_assign Div div DivAssign div_assign);
        fold!($ty: Sum sum ZERO +);
        fold!($ty: Product product IDENTITY *);
    };
}

macro_rules! twos {
    ($($ty:ident $make:ident $part:ident $column:ident $align:literal)*) => {$(
        matrix!($ty $make $part $column $column $align 2 4 [mul_vec2 transpose_mul_vec2 mul_mat2 add_mat2 sub_mat2]
            [x_axis 0 x y_axis 1 y] [y_axis y]);

        impl $ty {
            pub fn determinant(&self) -> $part {
                self.x_axis.perp_dot(self.y_axis)
            }

            pub fn inverse(&self) -> Self {
                let (x, y) = (self.x_axis, self.y_axis);
                $make($column::new(y.y, -x.y), $column::new(-y.x, x.x)) * self.determinant().recip()
            }
        }
    )*};
}

macro_rules! threes {
    ($($ty:ident $make:ident $part:ident $column:ident $plain:ident $align:literal $mul:ident $transpose_mul:ident)*) => {$(
        matrix!($ty $make $part $column $plain $align 3 9 [$mul $transpose_mul mul_mat3 add_mat3 sub_mat3]
            [x_axis 0 x y_axis 1 y z_axis 2 z] [y_axis y z_axis z]);

        impl $ty {
            pub fn determinant(&self) -> $part {
                self.y_axis.cross(self.z_axis).dot(self.x_axis)
            }

            pub fn inverse(&self) -> Self {
                let (x, y, z) = (self.x_axis, self.y_axis, self.z_axis);
                Self::from_rows(y.cross(z), z.cross(x), x.cross(y)) * self.determinant().recip()
            }
        }
    )*};
}

macro_rules! fours {
    ($($ty:ident $make:ident $part:ident $three:ident $column:ident $align:literal)*) => {$(
        matrix!($ty $make $part $column $column $align 4 16 [mul_vec4 transpose_mul_vec4 mul_mat4 add_mat4 sub_mat4]
            [x_axis 0 x y_axis 1 y z_axis 2 z w_axis 3 w] [y_axis y z_axis z w_axis w]);

        impl $ty {
            /// The cofactors of a column, up to their sign, given the other three. Each is expanded along `a`.
            fn cofactors(a: $column, b: $column, c: $column) -> $column {
                let minor = |a: $three, b: $three, c: $three| {
                    a.x * (b.y * c.z - b.z * c.y) - a.y * (b.x * c.z - b.z * c.x) + a.z * (b.x * c.y - b.y * c.x)
                };
                let without = |row: usize| minor(a.without(row), b.without(row), c.without(row));
                $column::new(without(0), -without(1), without(2), -without(3))
            }

            pub fn determinant(&self) -> $part {
                self.x_axis.dot(Self::cofactors(self.y_axis, self.z_axis, self.w_axis))
            }

            pub fn inverse(&self) -> Self {
                let (x, y, z, w) = (self.x_axis, self.y_axis, self.z_axis, self.w_axis);
                let (first, second) = (Self::cofactors(y, z, w), -Self::cofactors(x, z, w));
                let (third, fourth) = (Self::cofactors(x, y, w), -Self::cofactors(x, y, z));
                Self::from_rows(first, second, third, fourth) * x.dot(first).recip()
            }
        }

        impl $column {
            pub(super) fn without(self, index: usize) -> $three {
                let pick = |place: usize, here: $part, next: $part| if place < index { here } else { next };
                $three::new(pick(0, self.x, self.y), pick(1, self.y, self.z), pick(2, self.z, self.w))
            }
        }
    )*};
}

twos!(Mat2 mat2 f32 Vec2 16 DMat2 dmat2 f64 DVec2 8);
threes! {
    Mat3 mat3 f32 Vec3 Vec3 4 mul_vec3 transpose_mul_vec3
    Mat3A mat3a f32 Vec3A Vec3 16 mul_vec3a transpose_mul_vec3a
    DMat3 dmat3 f64 DVec3 DVec3 8 mul_vec3 transpose_mul_vec3
}
fours!(Mat4 mat4 f32 Vec3 Vec4 16 DMat4 dmat4 f64 DVec3 DVec4 8);

macro_rules! casts {
    ($($ty:ident $name:ident $to:ident $cast:ident [$($axis:ident)*])*) => {$(
        impl $ty {
            pub fn $name(&self) -> $to {
                $to { $($axis: self.$axis.$cast()),* }
            }
        }
    )*};
}

casts! {
    Mat2 as_dmat2 DMat2 as_dvec2 [x_axis y_axis]
    DMat2 as_mat2 Mat2 as_vec2 [x_axis y_axis]
    Mat3 as_dmat3 DMat3 as_dvec3 [x_axis y_axis z_axis]
    Mat3A as_dmat3 DMat3 as_dvec3 [x_axis y_axis z_axis]
    DMat3 as_mat3 Mat3 as_vec3 [x_axis y_axis z_axis]
    Mat4 as_dmat4 DMat4 as_dvec4 [x_axis y_axis z_axis w_axis]
    DMat4 as_mat4 Mat4 as_vec4 [x_axis y_axis z_axis w_axis]
}

from! {
    Mat3, Mat3A, |m| mat3a(m.x_axis.to_vec3a(), m.y_axis.to_vec3a(), m.z_axis.to_vec3a());
    Mat3A, Mat3, |m| mat3(m.x_axis.to_vec3(), m.y_axis.to_vec3(), m.z_axis.to_vec3());
}

binary!(Mul mul: Mat3 Vec3A -> Vec3A, |a, b| a.mul_vec3a(b));
binary!(Mul mul: Mat3A Vec3 -> Vec3, |a, b| a.mul_vec3(b));

impl Mat3 {
    pub fn mul_vec3a(&self, v: Vec3A) -> Vec3A {
        self.mul_vec3(v.to_vec3()).to_vec3a()
    }
}

impl Mat3A {
    pub fn mul_vec3(&self, v: Vec3) -> Vec3 {
        self.mul_vec3a(v.to_vec3a()).to_vec3()
    }

    pub fn transpose_mul_vec3(&self, v: Vec3) -> Vec3 {
        self.transpose_mul_vec3a(v.to_vec3a()).to_vec3()
    }
}
