//! The same arithmetic on each element of short arrays of narrow numbers, which the compiler may do several at a time.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::{HALVES, Type};

/// Those that go through `f32` round once, where the plain ones round after each operation.
const FORMULAS: &str = "p + q; p - q; p * q; p * q + r; r - p * q; (p + q) * r; p / q; -p * q; p + q + r; p * p; \
    p.max(q); p.min(q) + r; (p * q).max(#::ZERO); p * #::from_f32(0.3) + #::ONE; if p < q { r } else { p }; \
    if p * q >= r { -p } else { q + r }; if p != q { p } else { r }; #::from_f32(p.to_f32() + q.to_f32()); \
    #::from_f32(p.to_f32() * q.to_f32() + r.to_f32()); #::from_f32(p.to_f32().mul_add(q.to_f32(), r.to_f32())); \
    #::from_f32(p.to_f32() + q.to_f32() + r.to_f32()); #::from_f32(p.to_f32() * 0.3); #::from_f32(p.to_f32() * 0.5); \
    #::from_f32(p.to_f32() + 1.0009765); #::from_f32(p.to_f32() * wide); #::from_f32(wide + i as f32); \
    #::from_f32(p.to_f32().abs()) - q; #::from_f32(p.to_f32().max(q.to_f32()) + 0.0); #::from_f32(p.to_f32().sqrt()); \
    #::from_f32(~::from_f32(p.to_f32()).to_f32() * q.to_f32()); #::from_f32((p.to_f64() * q.to_f64()) as f32); \
    #::from_f32(F8E4M3::from_f32(p.to_f32()).to_f32()); #::from_f32(F8E5M2::from_f32(p.to_f32() * wide).to_f32()) + q; \
    p.clamp(#::NEG_ONE, #::ONE); if p.is_nan() { q } else { p }; if !(p <= q) { q } else { p }; \
    #::from_f32(p.to_f32() as i32 as f32); #::from_f32((wide as i32 + i as i32) as f32)";

const TOTALS: &str = "@.into_iter().sum::<#>(); @.iter().fold(#::ZERO, |all, &it| all + it); \
    #::from_f32(@.iter().map(|it| it.to_f32() * it.to_f32()).sum()); @.into_iter().fold(#::MIN, #::max)";

/// `p` and `q` are bytes, and `~` is an 8-bit float.
const BYTE_FORMULAS: &str = "~::from_f32(tame((~::from_bits(p).to_f32() * wide) as f64) as f32).to_bits(); \
    ~::from_f32(tame((~::from_bits(p).to_f32() + ~::from_bits(q).to_f32()) as f64) as f32).to_bits(); \
    ~::from_f32(p as f32 * 1.7 - q as f32).to_bits(); if ~::from_bits(p) < ~::from_bits(q) { p } else { q }; \
    p.saturating_add(q); p.abs_diff(q); p.min(q); p + q; ((p as u32 + q as u32 + 1) / 2) as u8; \
    (p as f32 * wide) as u8; (p as i32 * 2 - q as i32).clamp(0, 255) as u8; (p as i8 >> 2) as u8";

/// `p` and `q` are bytes, and `#` is the type of the sum.
const BYTE_TERMS: &str = "p as # * q as #; p as i8 as # * q as i8 as #; p as # * q as i8 as #; p as #; p.abs_diff(q) as #; \
    (p as # - q as #) * (p as # - q as #); (p as i32 - q as i32).abs() as #; (p as i8).abs_diff(q as i8) as #; \
    ((p & 15) as # - 8) * q as i8 as # + ((p >> 4) as # - 8) * q as #; (p * q) as #; (p - q) as # * 3; \
    p as # * [3, 200, 70_000, -129i32][i % 4] as #; p as # * (i as # * 100 - 250)";

impl Generator {
    /// The length of an array of `element`s that is at hand, or else any.
    fn lanes(&mut self, element: &Type) -> usize {
        let is_short = |ty: &Type| matches!(ty, Type::Array(own, ..=16) if **own == *element);
        let found = self.place(|_| true, is_short, 1);
        found.map_or_else(|| self.pick(&[2, 3, 4, 4, 8]), |it| it.ty.parts().len())
    }

    /// Often stores an array, since only elements that move together are computed together.
    fn store_lanes(&mut self, name: &str, ty: &Type) -> String {
        let place =
            self.purely(|this| this.place(|it| it.is_mutable && it.is_reference, |it| it == ty, 1));
        let place = place.filter(|_| self.chance(75));
        place.map_or_else(String::new, |it| format!("\n{} = {name};{}", it.text, self.tick()))
    }

    pub fn bytewise(&mut self) -> String {
        let byte = Type::Scalar(self.one_of("u8; u8; i8"));
        let len = self.lanes(&byte);
        let [p, q] = [(); 2].map(|()| self.array(&byte, len));
        let head =
            self.fill(&format!("let (ps, qs, wide) = ({p}, {q}, $F as f32);"), &byte, ByItself, 1);
        let lane = "let (p, q) = (ps[i] as u8, qs[i] as u8);";
        if self.chance(50) {
            let sum = Type::Scalar(self.one_of("i32; i32; u32; i64; i16"));
            let term = self.one_of(BYTE_TERMS).replace('#', &sum.to_string());
            let start = self.expression(&sum, ByItself, 1);
            let body =
                format!("(0..{len}usize).fold({start}, |sum, i| {{\n{lane}\nsum + {term}\n}})");
            return format!("let {} = {{\n{head}\n{body}\n}};", self.declare(&sum));
        }
        let formula = self.one_of(BYTE_FORMULAS).replace('~', self.one_of("F8E4M3; F8E5M2"));
        let body = format!("core::array::from_fn(|i| {{\n{lane}\n({formula}) as {byte}\n}})");
        let ty = Type::Array(byte.into(), len);
        let name = self.declare(&ty);
        format!("let {name}: {ty} = {{\n{head}\n{body}\n}};{}", self.store_lanes(&name, &ty))
    }

    pub fn lanewise(&mut self) -> String {
        let half = self.scalar(Type::is_half);
        let len = self.lanes(&half);
        let ty = Type::Array(half.clone().into(), len);
        let [p, q, r] = [(); 3].map(|()| self.array(&half, len));
        let mut formula = self.one_of(FORMULAS).to_owned();
        if self.chance(20) {
            // Neighbours that differ are no pair.
            formula = format!("if i % 2 == 0 {{ {formula} }} else {{ {} }}", self.one_of(FORMULAS));
        }
        let other =
            self.one_of("i; i; i; 0; (i ^ 1) % @; (i + 1) % @").replace('@', &len.to_string());
        let lane = format!("let (p, q, r) = (ps[i], qs[{other}], rs[i]);\n{formula}\n");
        let all = match self.below(3) {
            0 => format!("for i in 0..{len} {{\nps[i] = {{\n{lane}}};\n}}\nps"),
            1 => format!(
                "for _ in 0..$Z % 4 {{\nfor i in 0..{len} {{\nrs[i] = {{\n{lane}}};\n}}\n}}\nrs"
            ),
            _ => format!("core::array::from_fn(|i| {{\n{lane}}})"),
        };
        let all = all.replace('~', self.pick(&HALVES));
        let code = self.fill(&format!("let wide = $F as f32;\n{all}"), &half, ByItself, 1);
        let name = self.declare(&ty);
        let text = format!(
            "let {name}: {ty} = {{\nlet (mut ps, qs, mut rs) = ({p}, {q}, {r});\n{code}\n}};"
        );
        let text = text + &self.store_lanes(&name, &ty);
        if self.chance(70) {
            return text;
        }
        let total = self.one_of(TOTALS).replace('@', &name).replace('#', &half.to_string());
        format!("{text}\nlet {} = {total};", self.declare(&half))
    }
}
