//! Bit tricks that the compiler makes single instructions of: rotates, byte permutes, dot products and carries. Each is
//! sometimes a little wrong, so that it only looks like one.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::Type;

/// `p`, `q` and `r` are unsigned and have `~` bits, `W` is twice as wide, and `V` is `W` with a sign.
const CARRIES: &str = "let (low, carry) = p.overflowing_add(q);(low, r + q + carry as #); \
    let low = p + q;(low, r + (low < p) as #); let low = p + q;(low, r + (low <= q) as #); \
    let low = p + q;(low, r + p + (low < r) as #); let low = p - q;(low, r - p - (p < q) as #); \
    let (low, borrow) = p.overflowing_sub(q);(low, r - borrow as #); \
    let low = p + q + (r & 1);(low, (low < p) as #); \
    let (one, first) = p.overflowing_add(q);let (two, second) = one.overflowing_add(r >> (~ - 1));\
    let (high, third) = r.overflowing_add((first | second) as #);(two ^ third as #, high); \
    let (one, first) = p.overflowing_sub(q);let (two, second) = one.overflowing_sub(r);(two, first as # + second as #); \
    let sum = p as W + q as W + r as W;(sum as #, (sum >> ~) as #); \
    let sum = (p as W).wrapping_sub(q as W);(sum as #, r + (sum >> ~) as #); \
    let all = p as W * q as W;(all as #, (all >> ~) as #); \
    let all = p as W * q as W + r as W + p as W;(all as #, (all >> ~) as #); \
    let all = p as W * (q as W + 1);((all >> (~ - 1)) as #, (all >> (~ + $n % 3)) as #); \
    let all = p as S as V * q as S as V;(all as #, (all >> ~) as #); \
    let all = p as S as V * q as V;((all >> 1) as #, (all >> ~) as #); \
    let all = p as W * q as W;((all % (r as W | 1)) as #, (all / (($L_#) as W | 1)) as #); \
    let all = (p as W) << ~ | q as W;((all % (($L_#) as W | 1)) as #, (all >> (r & 127)) as #); \
    let (mut all, modulus) = (p as W, r as W | 1);for _ in 0..q % 5 { all = all * (q as W) % modulus }\n(all as #, p / (r | 1)); \
    (p * q % (r | 2) * p % (r | 2), q / (r | 2) + q % (r | 2)); \
    let sum = p % (r | 1) + q % (r | 1);(if sum >= r | 1 { sum - (r | 1) } else { sum }, sum.min(sum - r))";

fn bits(ty: &str) -> usize {
    ty[1..].parse().expect("a type with a fixed width")
}

impl Generator {
    /// A statement that declares the trick's result.
    pub fn word_trick(&mut self) -> String {
        let (ty, code, result) = match self.below(4) {
            0 => self.rotation(),
            1 => self.packing(),
            2 => self.dot_product(),
            _ => self.carry(),
        };
        let [p, q, r] = [(); 3].map(|()| self.word_operand(ty));
        format!("let {} = {{\nlet (p, q, r) = ({p}, {q}, {r});\n{code}\n}};", self.declare(&result))
    }

    /// Most inputs are small, and a product spreads them over all the bytes.
    fn word_operand(&mut self, ty: &'static str) -> String {
        let form = self.one_of(
            "$K; $K; (!$K); ($K * 0x9e3779b97f4a7c15u64 as #); ($I as # * 0xd1b54a32d192ed03u64 as #)",
        );
        self.fill(form, &Type::Scalar(ty), ByItself, 1)
    }

    fn rotation(&mut self) -> (&'static str, String, Type) {
        let ty = self.one_of("u32; u32; u32; u64; u64; u16; u8; i32; i64");
        let count = match self.below(6) {
            0..3 => self.below(bits(ty) + 1).to_string(),
            _ => self
                .one_of("r as u32 & (~ - 1); r as u32 % (~ + 1); r as u32; r as u32 % (~ - 1) + 1")
                .into(),
        };
        let rest = self.one_of(
            "(~ - k); (~ - k); (~ - k); ((~ - k) & (~ - 1)); (k.wrapping_neg() % ~); (~ - 1 - k); (32 - k)",
        );
        let (join, other) = (self.one_of("|; |; |; ^; +"), self.one_of("p; p; q"));
        let value = match self.below(8) {
            0 => format!("(((p as u64) << 32 {join} {other} as u32 as u64) >> k) as {ty}"),
            1 => format!("(((p as u64) << 32 {join} {other} as u64) << k >> 32) as {ty}"),
            2 => format!("p.rotate_right(k) {join} {other}.rotate_left({rest}) ^ q >> k"),
            3 | 4 => format!("(p >> k) {join} ({other} << {rest})"),
            _ => format!("(p << k) {join} ({other} >> {rest})"),
        };
        let code = format!("let k: u32 = {count};\n{value}").replace('~', &bits(ty).to_string());
        (ty, code, Type::Scalar(ty))
    }

    /// Byte `place` of `word`, as a `to`.
    fn byte(&mut self, word: &str, place: usize, is_signed: bool, to: &str) -> String {
        let shift = 8 * place + usize::from(self.chance(3));
        let narrow = if is_signed { "i8" } else { "u8" };
        match self.below(4) {
            0 => format!("({word}.to_le_bytes()[{place}] as {narrow} as {to})"),
            1 if is_signed => format!("((({word} >> {shift}) as i32) << 24 >> 24) as {to}"),
            1 | 2 if !is_signed => {
                format!(
                    "(({word} >> {shift} & {}) as {to})",
                    self.one_of("255; 255; 255; 255; 127; 15")
                )
            }
            _ => format!("(({word} >> {shift}) as {narrow} as {to})"),
        }
    }

    fn packing(&mut self) -> (&'static str, String, Type) {
        let ty = self.one_of("u32; u32; u32; i32; u64; u16");
        let (len, join) = (bits(ty) / 8, self.one_of(" | ;  | ;  + ;  ^ "));
        let is_array = self.chance(25);
        let mut parts = Vec::new();
        for place in 0..len {
            let (word, from) = (self.one_of("p; p; p; q; q; r"), self.below(len));
            let to = 8 * if self.chance(8) { self.below(len) } else { place };
            let is_signed = self.chance(8);
            parts.push(match self.below(12) {
                _ if is_array => self.byte(word, from, is_signed, "u8"),
                0 => format!("({word} & (0xff_u64 << {to}) as {ty})"),
                1 => format!("((({word} >> {}) as u16 as {ty}) << {to})", 8 * from),
                2 => format!("({word} {} {to})", self.one_of("<<; >>")),
                3 if place > 0 => continue,
                4 => format!("((({word} as i32).clamp(0, 255) as {ty}) << {to})"),
                _ => format!("(({}) << {to})", self.byte(word, from, is_signed, ty)),
            });
        }
        let code = match is_array {
            true => format!("{ty}::from_{}_bytes([{}])", self.one_of("le; be"), parts.join(", ")),
            false => parts.join(join),
        };
        (ty, code, Type::Scalar(ty))
    }

    fn dot_product(&mut self) -> (&'static str, String, Type) {
        let (ty, sum) =
            (self.one_of("u32; u32; i32; u64"), self.one_of("i32; i32; u32; u32; i64; u16; i16"));
        // A narrower product may wrap before it is added.
        let product = if self.chance(20) { self.one_of("i16; u16; i32; u32; u8") } else { sum };
        let (signs, len) = ([self.chance(50), self.chance(50)], bits(ty) / 8);
        let term =
            self.one_of("@ * ~; @ * ~; @ * ~; @ * ~; @ * 3; @; (@ - 8) * ~; @.abs_diff(~); @ * @");
        let term = |left: &str, right: &str| {
            format!(
                "(({}) as {sum})",
                term.replace('@', &format!("({left})")).replace('~', &format!("({right})"))
            )
        };
        let code = if self.chance(35) {
            let [left, right] = [("u", signs[0]), ("v", signs[1])].map(|(name, is_signed)| {
                format!("{name} as {} as {product}", if is_signed { "i8" } else { "u8" })
            });
            let order = self.one_of("le; le; be");
            let pairs = format!("p.to_le_bytes().into_iter().zip(q.to_{order}_bytes())");
            let form = self.one_of(
                "@.map(|(u, v)| ~).sum::<#>() + r as #; @.fold(r as #, |all, (u, v)| all + ~)",
            );
            form.replace('#', sum).replace('@', &pairs).replace('~', &term(&left, &right))
        } else {
            let mut code = format!("r as {sum}");
            let (turn, count) =
                (self.pick(&[0, 0, 0, 1]), self.pick(&[len, len, len, 2, 3, len + 1]));
            for place in 0..count {
                let [left, right] =
                    [("p", 0, signs[0]), ("q", turn, signs[1])].map(|(word, turn, is_signed)| {
                        let is_signed = is_signed != self.chance(4);
                        self.byte(word, (place + turn) % len, is_signed, product)
                    });
                code +=
                    &format!(" {} {}", if self.chance(4) { '-' } else { '+' }, term(&left, &right));
            }
            code
        };
        (ty, code, Type::Scalar(sum))
    }

    fn carry(&mut self) -> (&'static str, String, Type) {
        let ty = self.one_of("u32; u32; u32; u64; u64; u16");
        let (narrow, word) = (bits(ty), Type::Scalar(ty));
        let form = self.one_of(CARRIES);
        let mut code = self.fill(form, &word, ByItself, 1).replace('~', &narrow.to_string());
        let wide = 2 * narrow;
        for (name, sign, width) in [(" W", 'u', wide), (" V", 'i', wide), (" S", 'i', narrow)] {
            code = code.replace(name, &format!(" {sign}{width}"));
        }
        (ty, code, Type::Tuple(vec![word; 2]))
    }
}
