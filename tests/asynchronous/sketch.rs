//! Short kernels in PTX for one block, with a tensor map and an mbarrier at hand.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

use cudarun::{EmulatorOptions, ErrorKind, Gpu, Result};
use cudarun_emulator::tensor_map::{Tiled, encode_tiled};
use cudarun_tests::ptx::Ptx;
use cudarun_tests::random::Random;

/// The words at `%g`, and those at `%s`.
pub const WORDS: usize = 8192;

/// Copies `%g` to `%s`, for any instruction to read.
pub const FILL: &str = "{ mul.lo.u32 %i, %t, 4; NEXT: cvt.u64.u32 %w, %i; add.u64 %w, %w, %g; \
    ld.global.u32 %v, [%w]; add.u32 %j, %i, %s; st.shared.u32 [%j], %v; mad.lo.u32 %i, %n, 4, %i; \
    setp.lt.u32 %p, %i, 32768; @%p bra NEXT; } fence.proxy.async; bar.sync 0;\n";
/// Copies `%s` to the results.
pub const DUMP: &str = "bar.sync 0; { mul.lo.u32 %i, %t, 4; NEXT: add.u32 %j, %i, %s; ld.shared.u32 %v, [%j]; \
    cvt.u64.u32 %w, %i; add.u64 %w, %w, %g; st.global.u32 [%w+32768], %v; mad.lo.u32 %i, %n, 4, %i; \
    setp.lt.u32 %p, %i, 32768; @%p bra NEXT; }\n";
pub const COUNTED: &str = "shared::cluster.global.mbarrier::complete_tx::bytes";

/// In its `body`, `%t` is the thread's number, `%n` their count, and `%first` holds in thread 0. `%g` is
/// `memory` and `%s` dynamic shared memory, in which `%own` and `%mine` are 16 bytes for each thread. `%b` has
/// room for mbarriers, `%map` is the map of a tensor at `%g`, and `%x0` to `%x7` are `numbers`. `%p`, `%q`,
/// `%i`, `%j`, `%v`, `%w`, `%y` and `%r0` to `%r131` are free.
#[derive(Clone)]
pub struct Sketch {
    pub threads: u32,
    pub body: String,
    pub map: Map,
    pub numbers: [u32; 8],
    pub memory: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Map {
    pub data_type: u32,
    pub dimensions: Vec<u64>,
    pub strides: Vec<u64>,
    pub sides: Vec<u32>,
    pub steps: Vec<u32>,
    pub swizzle: u32,
    pub fill: u32,
}

impl Default for Map {
    /// A box of 1024 bytes, in 30 by 20 words.
    fn default() -> Self {
        let (dimensions, strides) = (vec![30, 20], vec![256]);
        let (sides, steps) = (vec![32, 8], vec![1; 2]);
        Self { data_type: 2, dimensions, strides, sides, steps, swizzle: 0, fill: 0 }
    }
}

impl Map {
    pub fn encode(&self, gpu: &Gpu, address: u64) -> [u8; 128] {
        #[repr(align(64))]
        struct Aligned([u8; 128]);
        type Encode = unsafe extern "C" fn(
            *mut c_void,
            u32,
            u32,
            u64,
            *const u64,
            *const u64,
            *const u32,
            *const u32,
            u32,
            u32,
            u32,
            u32,
        ) -> u32;

        let Self { data_type, ref dimensions, ref strides, ref sides, ref steps, swizzle, fill } =
            *self;
        if gpu.is_emulated() {
            let layout = Tiled {
                data_type,
                address,
                dimensions,
                strides,
                swizzle,
                fill,
                ..Tiled::default()
            };
            return encode_tiled(&Tiled {
                box_dimensions: sides,
                element_strides: steps,
                ..layout
            })
            .unwrap();
        }
        let (mut map, rank) = (Aligned([0; 128]), dimensions.len() as u32);
        // SAFETY: this is the function's signature, and each list has the length that the rank asks for.
        let status = unsafe {
            let driver = libloading::Library::new("libcuda.so.1").unwrap();
            driver.get::<Encode>(b"cuTensorMapEncodeTiled").unwrap()(
                (&raw mut map).cast(),
                data_type,
                rank,
                address,
                dimensions.as_ptr(),
                strides.as_ptr(),
                sides.as_ptr(),
                steps.as_ptr(),
                0,
                swizzle,
                0,
                fill,
            )
        };
        assert_eq!(status, 0, "{self:?}");
        map.0
    }
}

pub fn module(header: &str, body: &str) -> String {
    let numbers: String =
        (0..8).map(|i| format!("ld.param.u32 %x{i}, [numbers+{}]; ", i * 4)).collect();
    format!(
        "{header}\n.address_size 64\n.extern .shared .align 1024 .b8 dynamic[];\n\
         .visible .entry k(.param .align 64 .b8 map[128], .param .u64 memory, .param .align 4 .b8 numbers[32]) {{ \
         .reg .b64 %g, %mine, %map, %w, %y; .reg .b32 %t, %n, %s, %own, %b, %i, %j, %v, %x<8>, %r<132>; \
         .reg .pred %first, %p, %q; ld.param.u64 %g, [memory]; {numbers} mov.u32 %t, %tid.x; \
         mov.u32 %n, %ntid.x; mov.u32 %s, dynamic; add.u32 %b, %s, 32768; setp.eq.u32 %first, %t, 0; \
         mad.lo.u32 %own, %t, 16, %s; mad.wide.u32 %mine, %t, 16, %g; mov.b64 %map, map;\n{body}\nret; }}"
    )
}

impl Sketch {
    /// The first line of `body` is line 6 of the PTX.
    pub fn new(threads: u32, body: impl Into<String>) -> Self {
        let mut random = Random(5);
        let memory = (0..WORDS).map(|_| random.bits() as u32).collect();
        Self { threads, body: body.into(), map: Map::default(), numbers: [0; 8], memory }
    }

    /// Gives `%g`, and as many words after it.
    pub fn run(&self, gpu: &Gpu) -> Result<Vec<u32>> {
        // A GPU takes long to load a module.
        static MODULES: Mutex<BTreeMap<String, Ptx>> = Mutex::new(BTreeMap::new());
        let body = format!("cvta.param.u64 %map, %map; {}", self.body);
        let text = module(".version 8.6\n.target sm_90a", &body);
        let ptx = *MODULES.lock().unwrap().entry(text.clone()).or_insert_with(|| Ptx::new(text));
        let memory = gpu.upload(&[&self.memory[..], &[0; WORDS]].concat())?;
        let map = self.map.encode(gpu, memory.as_ptr().address());
        let launch = gpu.grid(1, self.threads).shared_bytes(WORDS as u32 * 4 + 64);
        // SAFETY: no kernel can harm the emulator, and those for a GPU stay inside their memory.
        unsafe { ptx.launch("k", launch, &[&map, &memory.as_ptr(), &self.numbers]) }?;
        memory.to_vec()
    }

    /// Requires a report with these phrases, or with none no report.
    #[track_caller]
    pub fn expect(&self, phrases: &[&str]) {
        match (self.run(&EmulatorOptions::new().open().unwrap()), phrases) {
            (Ok(_), []) => {}
            (Err(report), [_, ..])
                if report.kind() == ErrorKind::Sanitizer
                    && phrases.iter().all(|phrase| report.to_string().contains(phrase)) =>
            {
                println!("{report}\n")
            }
            (outcome, _) => {
                let outcome = outcome.err().map(|error| error.to_string()).unwrap_or_default();
                panic!("{}\nshould give {phrases:?}, and gives: {outcome}", self.body)
            }
        }
    }
}

#[track_caller]
pub fn expect(threads: u32, lines: &[&str], phrases: &[&str]) {
    Sketch::new(threads, lines.join("\n")).expect(phrases);
}

/// The same, after a barrier as a kernel written in Rust has them.
#[track_caller]
pub fn expect_in_rust(threads: u32, lines: &[&str], phrases: &[&str]) {
    let barrier = format!("{}: bar.sync 0; ", cudarun_ptx::marks::call(0, 0));
    Sketch::new(threads, barrier + &lines.join("\n")).expect(phrases);
}

/// Sets up the mbarrier at `%b` plus `offset` for the whole block.
pub fn init(offset: u32, count: u32) -> String {
    format!(
        "@%first mbarrier.init.shared.b64 [%b+{offset}], {count}; fence.proxy.async; bar.sync 0;"
    )
}

pub fn wait(offset: u32, parity: &str) -> String {
    format!(
        "{{ AGAIN: mbarrier.try_wait.parity.shared.b64 %p, [%b+{offset}], {parity}; @!%p bra AGAIN; }}"
    )
}

/// Code for the threads for which `setp.{test}` holds of their number.
pub fn when(test: &str, number: u32, code: &str) -> String {
    format!("{{ setp.{test}.u32 %q, %t, {number}; @!%q bra END; {code} END: }}")
}
