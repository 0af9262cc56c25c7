//! Every form of the matrix instructions, each as a kernel that one warp runs on one case.

use cudarun::{Gpu, Result};
use cudarun_tests::ptx::Ptx;
use cudarun_tests::random::Random;

use crate::values::{self, width};

/// The 64-bit words that a case has for each operand and for its result: 8 for each lane.
pub const SLOT: usize = 256;

/// What a form's line may use, besides its registers. `s` holds the first operand, and `near` and `far` point at
/// a lane's row in it.
pub const DECLARATIONS: &str = ".shared .align 32 .b8 s[2048]; .reg .b32 t, near; .reg .b64 input, output, from, to, far, word;";

pub struct Form {
    pub name: String,
    pub line: String,
    /// The types of what it is given: A, B, C and metadata, or else memory and a fragment.
    inputs: Vec<&'static str>,
    /// Whether its registers have 64 bits.
    is_wide: bool,
}

fn vector(name: &str, count: usize) -> String {
    format!("{{{}}}", Vec::from_iter((0..count).map(|index| format!("{name}{index}"))).join(", "))
}

fn registers(ty: &str, elements: usize) -> usize {
    elements * width(ty) / 32 / width(ty).max(32)
}

/// Those of A or B in `wmma`.
fn factor_registers(ty: &str, elements: usize) -> usize {
    if ty == "f16" { 8 } else { registers(ty, elements) }
}

fn sides(shape: &str) -> [usize; 3] {
    let numbers = shape[1..].split(['n', 'k']).map(|side| side.parse().unwrap());
    Vec::from_iter(numbers).try_into().unwrap()
}

/// Each way to pick one of the words in each part of `pattern`, such as `a|b c`.
fn spellings(pattern: &'static str) -> Vec<Vec<&'static str>> {
    pattern.split(' ').fold(vec![vec![]], |all, part| {
        let longer =
            |start: Vec<_>| part.split('|').map(move |word| [&start[..], &[word]].concat());
        all.into_iter().flat_map(longer).collect()
    })
}

/// The opcode, the shape, the modifiers, and the types of D, A, B and C. A `=` repeats D or A.
const PRODUCTS: &[&str] = &[
    "mma m8n8k4 row.row|row.col|col.row|col.col f16|f32 f16 = =",
    "mma m8n8k4 row.row|row.col|col.row|col.col f32 f16 = f16",
    "mma m16n8k8|m16n8k16 row.col f16|f32 f16 = =",
    "mma m16n8k8|m16n8k16 row.col f32 bf16 = =",
    "mma m16n8k4|m16n8k8 row.col f32 tf32 = =",
    "mma m16n8k16|m16n8k32 row.col f16|f32 e4m3|e5m2 e4m3|e5m2 =",
    "mma m8n8k4|m16n8k4|m16n8k8|m16n8k16 row.col|row.col.rz|row.col.rm|row.col.rp f64 f64 = =",
    "mma m8n8k16|m16n8k16|m16n8k32 row.col|row.col.satfinite s32 s8|u8 s8|u8 =",
    "mma m8n8k32|m16n8k32|m16n8k64 row.col|row.col.satfinite s32 s4|u4 s4|u4 =",
    "mma m8n8k128|m16n8k128|m16n8k256 row.col.and.popc|row.col.xor.popc s32 b1 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k16|m16n8k32 row.col f16|f32 f16 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k16|m16n8k32 row.col f32 bf16 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k8|m16n8k16 row.col f32 tf32 = =",
    "mma.sp|mma.sp::ordered_metadata m16n8k64 row.col f32 e4m3|e5m2 e4m3|e5m2 =",
    "mma.sp|mma.sp::ordered_metadata m16n8k32|m16n8k64 row.col|row.col.satfinite s32 s8|u8 s8|u8 =",
    "mma.sp|mma.sp::ordered_metadata m16n8k64|m16n8k128 row.col|row.col.satfinite s32 s4|u4 s4|u4 =",
    "wmma.mma m16n16k16|m32n8k16|m8n32k16 row.row|row.col|col.row|col.col f16|f32 f16 = f16|f32",
    "wmma.mma m16n16k16|m32n8k16|m8n32k16 row.row|row.col|col.row|col.col f32 bf16 = =",
    "wmma.mma m16n16k16|m32n8k16|m8n32k16 row.row|row.col|col.row|col.col.satfinite s32 s8|u8 = =",
    "wmma.mma m16n16k8 row.row|row.col|col.row|col.col f32 tf32 = =",
    "wmma.mma m8n8k4 row.row|row.col.rz|col.row.rm|col.col.rp f64 f64 = =",
    "wmma.mma m8n8k32 row.col|row.col.satfinite s32 s4|u4 = =",
    "wmma.mma m8n8k128 row.col.and.popc|row.col.xor.popc s32 b1 = =",
];

fn add_product(forms: &mut Vec<Form>, words: &[&'static str]) {
    let &[opcode, shape, modifiers, d, a, b, c] = words else { unreachable!() };
    let (b, c) = (if b == "=" { a } else { b }, if c == "=" { d } else { c });
    let ([m, n, k], is_wmma, is_sparse) =
        (sides(shape), opcode == "wmma.mma", opcode.contains("sp"));
    let products = if (shape, a) == ("m8n8k4", "f16") { 4 } else { 1 };
    let factors = if is_wmma { factor_registers } else { registers };
    let left = factors(a, products * m * k / if is_sparse { 2 } else { 1 });
    let operands = [
        vector("d", registers(d, products * m * n)),
        vector("a", left),
        vector("b", factors(b, products * n * k)),
        vector("c", registers(c, products * m * n)),
    ];
    let types = if is_wmma && a == "f16" { [d, c].join(".") } else { [d, a, b, c].join(".") };
    let spelt = format!("{opcode}.sync.aligned.{shape}.{modifiers}.{types}");
    let selectors = if is_sparse { 64 / (k * width(a) / width(a).clamp(8, 16)) } else { 1 };
    for selector in 0..selectors {
        let tail = if is_sparse { format!(", e0, {selector}") } else { String::new() };
        let line = format!("{spelt} {}{tail};", operands.join(", "));
        let inputs = [a, b, c].into_iter().chain(is_sparse.then_some("metadata")).collect();
        forms.push(Form { name: format!("{spelt}{tail}"), line, inputs, is_wide: a == "f64" });
    }
}

/// The matrix, the layout, the shape and the type. A load of C has a store of D too.
const FRAGMENTS: &[&str] = &[
    "a|b row|col m16n16k16|m32n8k16|m8n32k16 f16|bf16|s8|u8",
    "c row|col m16n16k16|m32n8k16|m8n32k16 f16|f32|s32",
    "a|b row|col m16n16k8 tf32",
    "c row|col m16n16k8 f32",
    "a|b|c row|col m8n8k4 f64",
    "a row m8n8k32 s4|u4",
    "b col m8n8k32 s4|u4",
    "a row m8n8k128 b1",
    "b col m8n8k128 b1",
    "c row|col m8n8k32|m8n8k128 s32",
];

fn add_access(forms: &mut Vec<Form>, line: String, is_wide: bool) {
    let name = line.split(' ').next().unwrap().to_owned();
    forms.push(Form { name, line, inputs: vec!["bits"; 2], is_wide });
}

fn add_fragment(forms: &mut Vec<Form>, words: &[&'static str]) {
    let &[matrix, layout, shape, ty] = words else { unreachable!() };
    let [m, n, k] = sides(shape);
    let (rows, columns, count) = match matrix {
        "a" => (m, k, factor_registers(ty, m * k)),
        "b" => (k, n, factor_registers(ty, k * n)),
        _ => (m, n, registers(ty, m * n)),
    };
    let padded =
        (if layout == "row" { columns } else { rows } * width(ty)).next_multiple_of(128) + 128;
    let stride = format!(", {}", padded / width(ty));
    for (space, from, to, stride) in [("", "input", "output", ""), (".shared", "s", "s", &stride)] {
        let rest = format!("sync.aligned.{layout}.{shape}{space}.{ty}");
        let load = format!("wmma.load.{matrix}.{rest} {}, [{from}]{stride};", vector("d", count));
        let store = format!("wmma.store.d.{rest} [{to}], {}{stride};", vector("b", count));
        for line in [load].into_iter().chain((matrix == "c").then_some(store)) {
            add_access(forms, line, ty == "f64");
        }
    }
}

pub fn all() -> Vec<Form> {
    let mut forms = Vec::new();
    PRODUCTS.iter().flat_map(|it| spellings(it)).for_each(|words| add_product(&mut forms, &words));
    FRAGMENTS
        .iter()
        .flat_map(|it| spellings(it))
        .for_each(|words| add_fragment(&mut forms, &words));
    for words in spellings("1|2|4 |.trans |.shared") {
        let rest = format!("sync.aligned.m8n8.x{}.b16", words.concat());
        let (count, at) =
            (words[0].parse().unwrap(), if words[2].is_empty() { "far" } else { "near" });
        add_access(&mut forms, format!("ldmatrix.{rest} {}, [{at}];", vector("d", count)), false);
        add_access(&mut forms, format!("stmatrix.{rest} [{at}], {};", vector("b", count)), false);
    }
    add_access(&mut forms, "movmatrix.sync.aligned.m8n8.trans.b16 d0, b0;".into(), false);
    forms
}

impl Form {
    /// Those of its registers.
    pub fn bits(&self) -> usize {
        if self.is_wide { 64 } else { 32 }
    }

    fn registers_named(&self, name: &str) -> usize {
        let operands = self.line.split_once(' ').unwrap().1;
        (0..8).filter(|index| operands.contains(&format!("{name}{index}"))).count()
    }

    /// Each lane's words of a slot, as `line` has them with a number and an offset.
    fn each_word(line: impl Fn(usize, usize) -> String) -> String {
        (0..8).map(|word| line(word, word * 8)).collect()
    }

    pub fn kernel(&self, name: &str) -> String {
        let (bits, slot, line) = (self.bits(), SLOT * 8, &self.line);
        let mut text = format!(
            ".visible .entry {name}(.param .u64 i, .param .u64 o) {{ {DECLARATIONS}\n\
             .reg .b{bits} a<8>, b<8>, c<8>, d<8>, e<8>;\n\
             ld.param.u64 input, [i]; ld.param.u64 output, [o]; mov.u32 t, %ctaid.x;\n\
             mad.wide.u32 input, t, {}, input; mad.wide.u32 output, t, {slot}, output; mov.u32 t, %tid.x;\n\
             mad.wide.u32 from, t, 64, input; mad.wide.u32 to, t, 64, output;\n",
            slot * self.inputs.len()
        );
        for (index, name) in ["a", "b", "c", "e"][..self.inputs.len()].iter().enumerate() {
            text += &Self::each_word(|word, at| {
                format!("ld.b{bits} {name}{word}, [from+{}];", index * slot + at)
            });
        }
        let own = "mov.u32 near, s; mad.lo.u32 near, t, 64, near;";
        let is_shared = ["[s]", "[near]", "[far]"].iter().any(|name| line.contains(name));
        if is_shared {
            text += own;
            text += &Self::each_word(|_, at| {
                format!("ld.b64 word, [from+{at}]; st.shared.b64 [near+{at}], word;")
            });
            text += "mad.lo.u32 near, t, 7, 3; and.b32 near, near, 31; mov.u64 far, s; mad.wide.u32 far, near, 48, far;\n\
                     cvt.u32.u64 near, far; cvta.shared.u64 far, far; bar.sync 0;";
        }
        text += &format!("\n{line}\n");
        let results = self.registers_named("d");
        text.extend((0..results).map(|word| format!("st.b{bits} [to+{}], d{word};", word * 8)));
        if is_shared && results == 0 {
            text += &format!("bar.sync 0; {own}");
            text += &Self::each_word(|_, at| {
                format!("ld.shared.b64 word, [near+{at}]; st.b64 [to+{at}], word;")
            });
        }
        text + "ret; }\n"
    }

    pub fn cases(&self, count: usize) -> Vec<u64> {
        let (mut random, mut words) = (Random::default(), Vec::new());
        let used = ["a", "b", "c", "e"].map(|name| self.registers_named(name));
        for case in 0..count {
            for (index, &ty) in self.inputs.iter().enumerate() {
                words.extend((0..SLOT).map(|word| match ty {
                    "bits" => random.bits(),
                    _ if word % 8 >= used[index] => 0,
                    "metadata" => {
                        values::metadata(self.inputs[0], self.name.contains("ordered"), &mut random)
                    }
                    _ => values::register(ty, index == 2, case, &mut random),
                }));
            }
        }
        words
    }

    /// The results of kernel `name`, a slot for each case.
    pub fn run(&self, gpu: &Gpu, ptx: Ptx, name: &str, cases: &[u64]) -> Result<Vec<u64>> {
        let count = cases.len() / SLOT / self.inputs.len();
        let (input, output) = (gpu.upload(cases)?, gpu.zeros::<u64>(count * SLOT)?);
        // SAFETY: each block keeps to its own slots.
        unsafe { ptx.launch(name, gpu.grid(count, 32), &[&input.as_ptr(), &output.as_ptr()]) }?;
        output.to_vec()
    }
}

pub fn module(forms: &[Form]) -> String {
    let kernels = forms.iter().enumerate().map(|(index, form)| form.kernel(&format!("k{index}")));
    ".version 8.8\n.target sm_90\n.address_size 64\n".to_owned() + &String::from_iter(kernels)
}
