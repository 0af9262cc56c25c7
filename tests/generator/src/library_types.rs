//! Random numbers, and arithmetic on glam's types and on `Complex`. Nothing here can tell a NaN's sign.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::Type;

/// The forms of each kind of value. `@` and a kind's letter stand for a value of that kind.
const KINDS: [(char, &str, &str); 7] = [
    (
        's',
        "random.uniform::<f32>(); random.normal::<f32>(); random.range(-9f32..9.0); 0.5f32; (-0f32)",
        "@v.dot(@v); @v.length(); @v.max_element(); @v[q % 3]; @w.dot(@w); @w.w; @m.determinant(); @c.norm_sqr(); @c.im",
    ),
    (
        'v',
        "v; v; glam::Vec3::Y; glam::Vec3::splat(2.5)",
        "glam::vec3(@s, @s, @s); (@v + @v); (@v * @s); (@s - @v); (&@v / @v); (-@v); @v.cross(@v); @v.normalize_or_zero(); \
         @v.lerp(@v, @s); @v.min(@v); @v.floor(); @v.reflect(@v); glam::Vec3Swizzles::zxy(@v); @w.truncate(); (@r * @v); \
         glam::Vec3::select(@v.cmplt(@v), @v, @v); @m.transform_point3(@v); @i.as_vec3(); @v.to_vec3a().normalize().to_vec3()",
    ),
    (
        'w',
        "w; glam::Vec4::ONE",
        "@v.extend(@s); (@w - @w); (@w * @w); (@w % @s); @w.normalize(); @w.round(); @w.with_y(@s); (@m * @w); @m.row(q % 4)",
    ),
    (
        'i',
        "glam::IVec3::NEG_ONE; glam::ivec3(random.range(-99..99), 7, q as i32)",
        "(@v * 9.0f32).as_ivec3(); (@i ^ @i); (@i * @i); (@i >> 2u32); @i.max(@i); @i.as_u8vec3().saturating_add(glam::U8Vec3::ONE).as_ivec3()",
    ),
    (
        'r',
        "glam::Quat::IDENTITY; glam::Quat::from_vec4(w).normalize()",
        "(@r * @r); @r.conjugate(); glam::Quat::from_vec4(@w); glam::Quat::from_mat4(&@m)",
    ),
    (
        'm',
        "glam::Mat4::IDENTITY; glam::Mat4::from_translation(v)",
        "glam::Mat4::from_rotation_translation(@r, @v); glam::mat4(w, @w, glam::Vec4::Z, @w); (@m * @m); @m.transpose(); @m.inverse()",
    ),
    (
        'c',
        "c; Complex::<f32>::I",
        "Complex::new(@s, @s); (@c * @c); (@c / @c); (@c + @s); (@s * @c); @c.conj(); @c.powu(q as u32 % 4)",
    ),
];

impl Generator {
    /// A statement that declares a hash of the results.
    pub fn library_types(&mut self) -> String {
        let word = Type::Scalar("u64");
        let mut code = self.fill(
            "let (seed, q) = ($I as u64, $Z);\nlet mut random = cudarun::device::Philox::new(seed, q as u64);\n",
            &word,
            ByItself,
            2,
        );
        code += "let mut v = cudarun::glam::vec3(random.uniform(), random.range(-2.0..=2.0), 1.0);\n\
                 let (mut w, mut c) = (v.extend(-3.0), cudarun::num_complex::Complex::new(v.y, v.x));\n";
        for _ in 0..2 + self.below(3) {
            let step = self.one_of(
                "v = @v; v += @v; v.z -= @s; v[q % 3] = @s; w = @w; w *= @s; w.x = @s; c = @c; c *= @c; random.skip(q as u64)",
            );
            let step = self.library_value(step, 2).replace("glam::", "cudarun::glam::");
            let step = step.replace("Complex::", "cudarun::num_complex::Complex::");
            code += &match self.below(5) {
                0 => format!("for _ in 0..q % 3 {{\n{step};\n}}\n"),
                1 => format!("if random.uniform() {{\n{step};\n}}\n"),
                _ => format!("{step};\n"),
            };
        }
        format!(
            "let {} = {{\n{code}[v.x, v.y, v.z, w.x, w.y, w.z, w.w, c.re, c.im].iter().fold(random.next_u64(), \
             |hash, it| hash.rotate_left(7) ^ if it.is_nan() {{ 1 }} else {{ it.to_bits() as u64 }})\n}};",
            self.declare(&word)
        )
    }

    fn library_value(&mut self, form: &str, depth: usize) -> String {
        let mut pieces = form.split('@');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (_, leaves, forms) =
                KINDS.into_iter().find(|it| piece.starts_with(it.0)).expect("a kind's letter");
            let is_leaf = depth == 0 || self.chance(15);
            let inner = self.one_of(if is_leaf { leaves } else { forms });
            text += &self.library_value(inner, depth.saturating_sub(1));
            text += &piece[1..];
        }
        text
    }
}
