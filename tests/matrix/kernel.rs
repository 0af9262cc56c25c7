//! A form as a kernel, in which each block runs it on one case.

use cudarun::{Gpu, Result};
use cudarun_tests::ptx::Ptx;
use cudarun_tests::random::Random;

use crate::values;

/// The 64-bit words that a case has for each operand and for its result: 8 for each lane.
pub const SLOT: usize = 256;

/// What a form's line may use, besides its registers. `s` holds the first operand, and `near` and `far` point at
/// a lane's row in it.
pub const DECLARATIONS: &str = ".shared .align 128 .b8 s[2048]; .reg .b32 t, near; .reg .b64 input, output, from, to, far, word;";

pub struct Form {
    pub name: String,
    pub line: String,
    /// The types of what it is given: A, B, C and metadata, or else memory and a fragment.
    pub inputs: Vec<&'static str>,
    /// Whether its registers have 64 bits.
    pub is_wide: bool,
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
             mad.wide.u32 input, t, {}, input; mad.wide.u32 output, t, {slot}, output; mov.u32 t, %laneid;\n\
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
        // Each warp of a warpgroup gets the same operands, and so stores the same results.
        let threads = if self.name.starts_with("wgmma") { 128 } else { 32 };
        // SAFETY: each block keeps to its own slots.
        unsafe {
            ptx.launch(name, gpu.grid(count, threads), &[&input.as_ptr(), &output.as_ptr()])
        }?;
        output.to_vec()
    }
}

pub fn module(forms: &[Form]) -> String {
    let kernels = forms.iter().enumerate().map(|(index, form)| form.kernel(&format!("k{index}")));
    ".version 8.8\n.target sm_90a\n.address_size 64\n".to_owned() + &String::from_iter(kernels)
}
