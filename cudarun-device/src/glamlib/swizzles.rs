//! The swizzles: `v.zyx()` and the like. Each is listed with the indices of its letters.

use super::vectors::*;

/// Only the library can name it.
mod private {
    pub trait Parts: Copy {
        type Part: Copy;
        /// A vector with fewer parts ignores the last ones.
        fn from_parts(parts: [Self::Part; 4]) -> Self;
        fn to_parts(vector: Self) -> [Self::Part; 4];
    }
}

use private::Parts;

fn picked<A: Parts, B: Parts<Part = A::Part>, const N: usize>(from: A, indices: [usize; N]) -> B {
    let parts = A::to_parts(from);
    let at = |place: usize| parts[indices[place % N]];
    B::from_parts([at(0), at(1), at(2), at(3)])
}

macro_rules! readers {
    ($output:ty, $($name:ident($($index:literal)*))*) => {$(
        fn $name(self) -> $output {
            picked(self, [$($index),*])
        }
    )*};
}

macro_rules! writers {
    ($input:ident $($name:ident($first:literal $second:literal $($third:literal)?))*) => {$(
        fn $name(self, new: Self::$input) -> Self {
            let (mut parts, new) = (Self::to_parts(self), <Self::$input as Parts>::to_parts(new));
            (parts[$first], parts[$second]) = (new[0], new[1]);
            $(parts[$third] = new[2];)?
            Self::from_parts(parts)
        }
    )*};
}

pub trait Vec2Swizzles: Parts {
    type Vec3: Parts<Part = Self::Part>;
    type Vec4: Parts<Part = Self::Part>;

    readers! { Self,
        xx(0 0) xy(0 1) yx(1 0) yy(1 1)
    }
    readers! { Self::Vec3,
        xxx(0 0 0) xxy(0 0 1) xyx(0 1 0) xyy(0 1 1) yxx(1 0 0) yxy(1 0 1) yyx(1 1 0) yyy(1 1 1)
    }
    readers! { Self::Vec4,
        xxxx(0 0 0 0) xxxy(0 0 0 1) xxyx(0 0 1 0) xxyy(0 0 1 1) xyxx(0 1 0 0) xyxy(0 1 0 1) xyyx(0 1 1 0)
        xyyy(0 1 1 1) yxxx(1 0 0 0) yxxy(1 0 0 1) yxyx(1 0 1 0) yxyy(1 0 1 1) yyxx(1 1 0 0) yyxy(1 1 0 1)
        yyyx(1 1 1 0) yyyy(1 1 1 1)
    }
}

pub trait Vec3Swizzles: Parts {
    type Vec2: Parts<Part = Self::Part>;
    type Vec4: Parts<Part = Self::Part>;

    readers! { Self::Vec2,
        xx(0 0) xy(0 1) xz(0 2) yx(1 0) yy(1 1) yz(1 2) zx(2 0) zy(2 1) zz(2 2)
    }
    readers! { Self,
        xxx(0 0 0) xxy(0 0 1) xxz(0 0 2) xyx(0 1 0) xyy(0 1 1) xyz(0 1 2) xzx(0 2 0) xzy(0 2 1) xzz(0 2 2)
        yxx(1 0 0) yxy(1 0 1) yxz(1 0 2) yyx(1 1 0) yyy(1 1 1) yyz(1 1 2) yzx(1 2 0) yzy(1 2 1) yzz(1 2 2)
        zxx(2 0 0) zxy(2 0 1) zxz(2 0 2) zyx(2 1 0) zyy(2 1 1) zyz(2 1 2) zzx(2 2 0) zzy(2 2 1) zzz(2 2 2)
    }
    readers! { Self::Vec4,
        xxxx(0 0 0 0) xxxy(0 0 0 1) xxxz(0 0 0 2) xxyx(0 0 1 0) xxyy(0 0 1 1) xxyz(0 0 1 2) xxzx(0 0 2 0)
        xxzy(0 0 2 1) xxzz(0 0 2 2) xyxx(0 1 0 0) xyxy(0 1 0 1) xyxz(0 1 0 2) xyyx(0 1 1 0) xyyy(0 1 1 1)
        xyyz(0 1 1 2) xyzx(0 1 2 0) xyzy(0 1 2 1) xyzz(0 1 2 2) xzxx(0 2 0 0) xzxy(0 2 0 1) xzxz(0 2 0 2)
        xzyx(0 2 1 0) xzyy(0 2 1 1) xzyz(0 2 1 2) xzzx(0 2 2 0) xzzy(0 2 2 1) xzzz(0 2 2 2) yxxx(1 0 0 0)
        yxxy(1 0 0 1) yxxz(1 0 0 2) yxyx(1 0 1 0) yxyy(1 0 1 1) yxyz(1 0 1 2) yxzx(1 0 2 0) yxzy(1 0 2 1)
        yxzz(1 0 2 2) yyxx(1 1 0 0) yyxy(1 1 0 1) yyxz(1 1 0 2) yyyx(1 1 1 0) yyyy(1 1 1 1) yyyz(1 1 1 2)
        yyzx(1 1 2 0) yyzy(1 1 2 1) yyzz(1 1 2 2) yzxx(1 2 0 0) yzxy(1 2 0 1) yzxz(1 2 0 2) yzyx(1 2 1 0)
        yzyy(1 2 1 1) yzyz(1 2 1 2) yzzx(1 2 2 0) yzzy(1 2 2 1) yzzz(1 2 2 2) zxxx(2 0 0 0) zxxy(2 0 0 1)
        zxxz(2 0 0 2) zxyx(2 0 1 0) zxyy(2 0 1 1) zxyz(2 0 1 2) zxzx(2 0 2 0) zxzy(2 0 2 1) zxzz(2 0 2 2)
        zyxx(2 1 0 0) zyxy(2 1 0 1) zyxz(2 1 0 2) zyyx(2 1 1 0) zyyy(2 1 1 1) zyyz(2 1 1 2) zyzx(2 1 2 0)
        zyzy(2 1 2 1) zyzz(2 1 2 2) zzxx(2 2 0 0) zzxy(2 2 0 1) zzxz(2 2 0 2) zzyx(2 2 1 0) zzyy(2 2 1 1)
        zzyz(2 2 1 2) zzzx(2 2 2 0) zzzy(2 2 2 1) zzzz(2 2 2 2)
    }
    writers! { Vec2
        with_xy(0 1) with_xz(0 2) with_yx(1 0) with_yz(1 2) with_zx(2 0) with_zy(2 1)
    }
}

pub trait Vec4Swizzles: Parts {
    type Vec2: Parts<Part = Self::Part>;
    type Vec3: Parts<Part = Self::Part>;

    readers! { Self::Vec2,
        xx(0 0) xy(0 1) xz(0 2) xw(0 3) yx(1 0) yy(1 1) yz(1 2) yw(1 3) zx(2 0) zy(2 1) zz(2 2) zw(2 3) wx(3 0)
        wy(3 1) wz(3 2) ww(3 3)
    }
    readers! { Self::Vec3,
        xxx(0 0 0) xxy(0 0 1) xxz(0 0 2) xxw(0 0 3) xyx(0 1 0) xyy(0 1 1) xyz(0 1 2) xyw(0 1 3) xzx(0 2 0)
        xzy(0 2 1) xzz(0 2 2) xzw(0 2 3) xwx(0 3 0) xwy(0 3 1) xwz(0 3 2) xww(0 3 3) yxx(1 0 0) yxy(1 0 1)
        yxz(1 0 2) yxw(1 0 3) yyx(1 1 0) yyy(1 1 1) yyz(1 1 2) yyw(1 1 3) yzx(1 2 0) yzy(1 2 1) yzz(1 2 2)
        yzw(1 2 3) ywx(1 3 0) ywy(1 3 1) ywz(1 3 2) yww(1 3 3) zxx(2 0 0) zxy(2 0 1) zxz(2 0 2) zxw(2 0 3)
        zyx(2 1 0) zyy(2 1 1) zyz(2 1 2) zyw(2 1 3) zzx(2 2 0) zzy(2 2 1) zzz(2 2 2) zzw(2 2 3) zwx(2 3 0)
        zwy(2 3 1) zwz(2 3 2) zww(2 3 3) wxx(3 0 0) wxy(3 0 1) wxz(3 0 2) wxw(3 0 3) wyx(3 1 0) wyy(3 1 1)
        wyz(3 1 2) wyw(3 1 3) wzx(3 2 0) wzy(3 2 1) wzz(3 2 2) wzw(3 2 3) wwx(3 3 0) wwy(3 3 1) wwz(3 3 2)
        www(3 3 3)
    }
    readers! { Self,
        xxxx(0 0 0 0) xxxy(0 0 0 1) xxxz(0 0 0 2) xxxw(0 0 0 3) xxyx(0 0 1 0) xxyy(0 0 1 1) xxyz(0 0 1 2)
        xxyw(0 0 1 3) xxzx(0 0 2 0) xxzy(0 0 2 1) xxzz(0 0 2 2) xxzw(0 0 2 3) xxwx(0 0 3 0) xxwy(0 0 3 1)
        xxwz(0 0 3 2) xxww(0 0 3 3) xyxx(0 1 0 0) xyxy(0 1 0 1) xyxz(0 1 0 2) xyxw(0 1 0 3) xyyx(0 1 1 0)
        xyyy(0 1 1 1) xyyz(0 1 1 2) xyyw(0 1 1 3) xyzx(0 1 2 0) xyzy(0 1 2 1) xyzz(0 1 2 2) xyzw(0 1 2 3)
        xywx(0 1 3 0) xywy(0 1 3 1) xywz(0 1 3 2) xyww(0 1 3 3) xzxx(0 2 0 0) xzxy(0 2 0 1) xzxz(0 2 0 2)
        xzxw(0 2 0 3) xzyx(0 2 1 0) xzyy(0 2 1 1) xzyz(0 2 1 2) xzyw(0 2 1 3) xzzx(0 2 2 0) xzzy(0 2 2 1)
        xzzz(0 2 2 2) xzzw(0 2 2 3) xzwx(0 2 3 0) xzwy(0 2 3 1) xzwz(0 2 3 2) xzww(0 2 3 3) xwxx(0 3 0 0)
        xwxy(0 3 0 1) xwxz(0 3 0 2) xwxw(0 3 0 3) xwyx(0 3 1 0) xwyy(0 3 1 1) xwyz(0 3 1 2) xwyw(0 3 1 3)
        xwzx(0 3 2 0) xwzy(0 3 2 1) xwzz(0 3 2 2) xwzw(0 3 2 3) xwwx(0 3 3 0) xwwy(0 3 3 1) xwwz(0 3 3 2)
        xwww(0 3 3 3) yxxx(1 0 0 0) yxxy(1 0 0 1) yxxz(1 0 0 2) yxxw(1 0 0 3) yxyx(1 0 1 0) yxyy(1 0 1 1)
        yxyz(1 0 1 2) yxyw(1 0 1 3) yxzx(1 0 2 0) yxzy(1 0 2 1) yxzz(1 0 2 2) yxzw(1 0 2 3) yxwx(1 0 3 0)
        yxwy(1 0 3 1) yxwz(1 0 3 2) yxww(1 0 3 3) yyxx(1 1 0 0) yyxy(1 1 0 1) yyxz(1 1 0 2) yyxw(1 1 0 3)
        yyyx(1 1 1 0) yyyy(1 1 1 1) yyyz(1 1 1 2) yyyw(1 1 1 3) yyzx(1 1 2 0) yyzy(1 1 2 1) yyzz(1 1 2 2)
        yyzw(1 1 2 3) yywx(1 1 3 0) yywy(1 1 3 1) yywz(1 1 3 2) yyww(1 1 3 3) yzxx(1 2 0 0) yzxy(1 2 0 1)
        yzxz(1 2 0 2) yzxw(1 2 0 3) yzyx(1 2 1 0) yzyy(1 2 1 1) yzyz(1 2 1 2) yzyw(1 2 1 3) yzzx(1 2 2 0)
        yzzy(1 2 2 1) yzzz(1 2 2 2) yzzw(1 2 2 3) yzwx(1 2 3 0) yzwy(1 2 3 1) yzwz(1 2 3 2) yzww(1 2 3 3)
        ywxx(1 3 0 0) ywxy(1 3 0 1) ywxz(1 3 0 2) ywxw(1 3 0 3) ywyx(1 3 1 0) ywyy(1 3 1 1) ywyz(1 3 1 2)
        ywyw(1 3 1 3) ywzx(1 3 2 0) ywzy(1 3 2 1) ywzz(1 3 2 2) ywzw(1 3 2 3) ywwx(1 3 3 0) ywwy(1 3 3 1)
        ywwz(1 3 3 2) ywww(1 3 3 3) zxxx(2 0 0 0) zxxy(2 0 0 1) zxxz(2 0 0 2) zxxw(2 0 0 3) zxyx(2 0 1 0)
        zxyy(2 0 1 1) zxyz(2 0 1 2) zxyw(2 0 1 3) zxzx(2 0 2 0) zxzy(2 0 2 1) zxzz(2 0 2 2) zxzw(2 0 2 3)
        zxwx(2 0 3 0) zxwy(2 0 3 1) zxwz(2 0 3 2) zxww(2 0 3 3) zyxx(2 1 0 0) zyxy(2 1 0 1) zyxz(2 1 0 2)
        zyxw(2 1 0 3) zyyx(2 1 1 0) zyyy(2 1 1 1) zyyz(2 1 1 2) zyyw(2 1 1 3) zyzx(2 1 2 0) zyzy(2 1 2 1)
        zyzz(2 1 2 2) zyzw(2 1 2 3) zywx(2 1 3 0) zywy(2 1 3 1) zywz(2 1 3 2) zyww(2 1 3 3) zzxx(2 2 0 0)
        zzxy(2 2 0 1) zzxz(2 2 0 2) zzxw(2 2 0 3) zzyx(2 2 1 0) zzyy(2 2 1 1) zzyz(2 2 1 2) zzyw(2 2 1 3)
        zzzx(2 2 2 0) zzzy(2 2 2 1) zzzz(2 2 2 2) zzzw(2 2 2 3) zzwx(2 2 3 0) zzwy(2 2 3 1) zzwz(2 2 3 2)
        zzww(2 2 3 3) zwxx(2 3 0 0) zwxy(2 3 0 1) zwxz(2 3 0 2) zwxw(2 3 0 3) zwyx(2 3 1 0) zwyy(2 3 1 1)
        zwyz(2 3 1 2) zwyw(2 3 1 3) zwzx(2 3 2 0) zwzy(2 3 2 1) zwzz(2 3 2 2) zwzw(2 3 2 3) zwwx(2 3 3 0)
        zwwy(2 3 3 1) zwwz(2 3 3 2) zwww(2 3 3 3) wxxx(3 0 0 0) wxxy(3 0 0 1) wxxz(3 0 0 2) wxxw(3 0 0 3)
        wxyx(3 0 1 0) wxyy(3 0 1 1) wxyz(3 0 1 2) wxyw(3 0 1 3) wxzx(3 0 2 0) wxzy(3 0 2 1) wxzz(3 0 2 2)
        wxzw(3 0 2 3) wxwx(3 0 3 0) wxwy(3 0 3 1) wxwz(3 0 3 2) wxww(3 0 3 3) wyxx(3 1 0 0) wyxy(3 1 0 1)
        wyxz(3 1 0 2) wyxw(3 1 0 3) wyyx(3 1 1 0) wyyy(3 1 1 1) wyyz(3 1 1 2) wyyw(3 1 1 3) wyzx(3 1 2 0)
        wyzy(3 1 2 1) wyzz(3 1 2 2) wyzw(3 1 2 3) wywx(3 1 3 0) wywy(3 1 3 1) wywz(3 1 3 2) wyww(3 1 3 3)
        wzxx(3 2 0 0) wzxy(3 2 0 1) wzxz(3 2 0 2) wzxw(3 2 0 3) wzyx(3 2 1 0) wzyy(3 2 1 1) wzyz(3 2 1 2)
        wzyw(3 2 1 3) wzzx(3 2 2 0) wzzy(3 2 2 1) wzzz(3 2 2 2) wzzw(3 2 2 3) wzwx(3 2 3 0) wzwy(3 2 3 1)
        wzwz(3 2 3 2) wzww(3 2 3 3) wwxx(3 3 0 0) wwxy(3 3 0 1) wwxz(3 3 0 2) wwxw(3 3 0 3) wwyx(3 3 1 0)
        wwyy(3 3 1 1) wwyz(3 3 1 2) wwyw(3 3 1 3) wwzx(3 3 2 0) wwzy(3 3 2 1) wwzz(3 3 2 2) wwzw(3 3 2 3)
        wwwx(3 3 3 0) wwwy(3 3 3 1) wwwz(3 3 3 2) wwww(3 3 3 3)
    }
    writers! { Vec2
        with_xy(0 1) with_xz(0 2) with_xw(0 3) with_yx(1 0) with_yz(1 2) with_yw(1 3) with_zx(2 0) with_zy(2 1)
        with_zw(2 3) with_wx(3 0) with_wy(3 1) with_wz(3 2)
    }
    writers! { Vec3
        with_xyz(0 1 2) with_xyw(0 1 3) with_xzy(0 2 1) with_xzw(0 2 3) with_xwy(0 3 1) with_xwz(0 3 2)
        with_yxz(1 0 2) with_yxw(1 0 3) with_yzx(1 2 0) with_yzw(1 2 3) with_ywx(1 3 0) with_ywz(1 3 2)
        with_zxy(2 0 1) with_zxw(2 0 3) with_zyx(2 1 0) with_zyw(2 1 3) with_zwx(2 3 0) with_zwy(2 3 1)
        with_wxy(3 0 1) with_wxz(3 0 2) with_wyx(3 1 0) with_wyz(3 1 2) with_wzx(3 2 0) with_wzy(3 2 1)
    }
}

macro_rules! swizzled {
    ($ty:ident $part:ident $swizzles:ident [$($field:ident $index:literal)*] [$($padded:ident)*] $($name:ident $other:ident)*) => {
        impl Parts for $ty {
            type Part = $part;

            fn from_parts(parts: [$part; 4]) -> Self {
                Self::new($(parts[$index]),*)
            }

            fn to_parts(vector: Self) -> [$part; 4] {
                [$(vector.$field,)* $(vector.$padded,)*]
            }
        }

        impl $swizzles for $ty {
            $(type $name = $other;)*
        }
    };
}

macro_rules! kinds {
    ($($part:ident $two:ident $three:ident $four:ident)*) => {$(
        swizzled!($two $part Vec2Swizzles [x 0 y 1] [x x] Vec3 $three Vec4 $four);
        swizzled!($three $part Vec3Swizzles [x 0 y 1 z 2] [x] Vec2 $two Vec4 $four);
        swizzled!($four $part Vec4Swizzles [x 0 y 1 z 2 w 3] [] Vec2 $two Vec3 $three);
    )*};
}

kinds!(f32 Vec2 Vec3 Vec4 f64 DVec2 DVec3 DVec4);
with_integers!(kinds);
swizzled!(Vec3A f32 Vec3Swizzles [x 0 y 1 z 2] [x] Vec2 Vec2 Vec4 Vec4);
