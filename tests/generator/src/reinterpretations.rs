//! Bytes that are written as one type and read as another: through a union, a packed struct, a pointer or a cast.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::Type;

/// Each with its size. A field of the union has its type's name, after an `f`.
const CELLS: [(&str, usize); 9] = [
    ("u8", 1),
    ("i8", 1),
    ("u16", 2),
    ("i16", 2),
    ("u32", 4),
    ("i32", 4),
    ("f32", 4),
    ("u64", 8),
    ("f64", 8),
];

impl Generator {
    /// A statement that declares a hash of all that was read.
    pub fn reinterpretation(&mut self) -> String {
        let (size, word) = (self.pick(&[8, 16, 16, 32, 48, 536]), Type::Scalar("u64"));
        let arrays = CELLS.map(|(ty, bytes)| format!("f{ty}: [{ty}; {}]", size / bytes)).join(", ");
        let (pack, middle) =
            (self.one_of("packed; packed(2); packed(4)"), self.one_of("u16; i16; u32; f32"));
        let mut code = format!(
            "#[derive(Clone, Copy)]\n#[repr(C, {pack})]\nstruct Tight(u16, {middle});\n\
             #[derive(Clone, Copy)]\n#[repr(C)]\nunion Room {{ {arrays}, tight: Tight }}\n"
        );
        code += &self.fill(
            "let (mut p, q) = ($I as u64 ^ 0x9e3779b97f4a7c15, $Z);\n",
            &word,
            ByItself,
            2,
        );
        code += &match self.below(4) {
            0 => "let mut room: Room = core::mem::zeroed();\n".into(),
            1 => format!("let mut room: Room = core::mem::transmute([p as u16; {}]);\n", size / 2),
            2 => "let mut room = core::mem::MaybeUninit::<Room>::uninit();\n\
                  room.as_mut_ptr().write_bytes(p as u8, 1);\nlet mut room = room.assume_init();\n"
                .into(),
            _ => format!("let mut room = Room {{ fu64: [p; {}] }};\n", size / 8),
        };
        let varies = self.pick(&[0, 0, 30, 70]);
        for _ in 0..2 + self.below(4) {
            let steps: String =
                (0..1 + self.below(3)).map(|_| self.pun(size, middle, varies)).collect();
            code += &match self.below(6) {
                0 => format!("for _ in 0..{} {{\n{steps}}}\n", self.one_of("3; q % 5")),
                1 => format!("if p & 4 == 0 {{\n{steps}}}\n"),
                _ => steps,
            };
        }
        let last = self.below(size / 8);
        format!(
            "let {} = unsafe {{\n{code}p ^ room.fu64[0] ^ room.fu64[{last}] >> 1\n}};",
            self.declare(&word)
        )
    }

    /// An index below `len`, which is known only at run time in `varies` percent of cases.
    fn index_below(&mut self, len: usize, varies: usize) -> String {
        match self.chance(varies) {
            true => format!("{} % {len}", self.one_of("q; (p >> 7) as usize")),
            false => self.below(len.min(24)).to_string(),
        }
    }

    /// One read, write or copy. A float is only moved, so that a NaN keeps its bits.
    fn pun(&mut self, size: usize, middle: &'static str, varies: usize) -> String {
        let (mut ty, bytes) = self.pick(&CELLS);
        let (index, offset) =
            (self.index_below(size / bytes, varies), self.index_below(size - bytes + 1, varies));
        let (aligned, unaligned) = (
            format!("(&raw mut room).cast::<{ty}>().add({index})"),
            format!("(&raw mut room as *mut u8).add({offset}).cast::<{ty}>()"),
        );
        let access =
            |at: &str, how: &str| (format!("{at}.read{how}()"), format!("{at}.write{how}(@)"));
        let place = |place: String| (place.clone(), format!("{place} = @"));
        let (read, write) = match self.below(16) {
            0 => {
                let to = self.index_below(size - bytes + 1, varies);
                return format!(
                    "{{ let at = &raw mut room as *mut u8; at.add({offset}).copy_to(at.add({to}), {bytes}); }}\n"
                );
            }
            1 => return format!("{aligned}.write_bytes(p as u8, 1);\n"),
            2 => return "room = *core::ptr::addr_of!(room);\n".into(),
            3 => access(&aligned, "_volatile"),
            4..7 => access(&unaligned, "_unaligned"),
            7 | 8 => access(&aligned, ""),
            9 => place(format!(
                "cudarun::device::cast_slice_mut::<u8, {ty}>(&mut room.fu8)[{index}]"
            )),
            10 => {
                ty = middle;
                place("room.tight.1".into())
            }
            _ => place(format!("room.f{ty}[{index}]")),
        };
        let (bits, value) = match ty {
            "f32" => (format!("{{ {read} }}.to_bits()"), "f32::from_bits(p as u32)".into()),
            "f64" => (format!("{{ {read} }}.to_bits()"), "f64::from_bits(p)".into()),
            _ => (read, format!("p as {ty}")),
        };
        match self.chance(50) {
            true => format!(
                "p = (p ^ ({bits}) as u64).wrapping_mul(0xd1b54a32d192ed03).rotate_left(17);\n"
            ),
            false => format!("{};\np = p.rotate_right(9) ^ 0x51;\n", write.replace('@', &value)),
        }
    }
}
