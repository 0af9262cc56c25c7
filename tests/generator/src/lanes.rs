//! The same arithmetic on each element of short arrays of narrow floats, which the compiler may do in pairs.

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
    #::from_f32(p.to_f32() as i32 as f32); #::from_f32((wide as i32 + i as i32) as f32)";

const TOTALS: &str = "@.into_iter().sum::<#>(); @.iter().fold(#::ZERO, |all, &it| all + it); \
    #::from_f32(@.iter().map(|it| it.to_f32() * it.to_f32()).sum()); @.into_iter().fold(#::MIN, #::max)";

impl Generator {
    pub fn lanewise(&mut self) -> String {
        let half = self.scalar(Type::is_half);
        let found =
            self.place(|_| true, |it| matches!(it, Type::Array(own, ..=16) if **own == half), 1);
        let len = found.map_or_else(|| self.pick(&[2, 2, 3, 4, 8]), |it| it.ty.parts().len());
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
        if self.chance(70) {
            return text;
        }
        let total = self.one_of(TOTALS).replace('@', &name).replace('#', &half.to_string());
        format!("{text}\nlet {} = {total};", self.declare(&half))
    }
}
