//! Compiles a kernel from text, and runs it.

use cudarun::DeviceKind;
use cudarun::prelude::*;
use cudarun_ptx::panic_print::{self, param, record, ring};
use cudarun_ptxgen::rust::backend::{Emitted, Options};
use cudarun_ptxgen::rust::forms::{Declared, Failure, Job};
use cudarun_ptxgen::rust::front::{Compiler, Module, Request};
use cudarun_ptxgen::rust::ir::Location;
use cudarun_ptxgen::rust::spirv::Profile;
use cudarun_tests::ptx::{Argument, Ptx};

pub const BLOCKS: u32 = 2;
/// The length of `x` and of `z`, which have the same numbers.
pub const INPUTS: usize = 64;

/// The general image of a kernel with this body. Its PTX is that of the function as it is `arranged` for a shader.
pub fn compile(body: &str, threads: Option<u32>, arranged: Option<Profile>) -> Emitted {
    let text = format!(
        "use cudarun::prelude::*;
        fn k(x: &[u32], z: &mut [u32], y: &mut [u32], sums: &mut [u32], n: u32, victim: u32) {{
            let (t, b) = (thread::idx().x, block::idx().x);
            {body}
        }}"
    );
    let items = syn::parse_file(&text).unwrap().items;
    let mut modules = [Module { name: Some("m".into()), items, ..Module::default() }];
    let name = quote::format_ident!("k");
    let job = Job {
        compiler: &mut Compiler::new(&mut modules, Vec::new(), &[]).unwrap(),
        request: &Request { name: &name, args: Vec::new(), checks_indices: true, is_fast: false },
        locate: &|_| Location { file: "k.rs".into(), line: 1, column: 1 },
        declared: Declared {
            symbol: "k".into(),
            block: threads.map(|threads| [threads, 1, 1]),
            min_blocks: None,
            max_registers: None,
        },
        options: Options { arranged, without: vec!["speculation".into()], ..Options::default() },
    };
    match job.run() {
        Ok(mut made) => made.images.general.swap_remove(0),
        Err(Failure::Refused(errors)) => panic!("{}", errors[0].message),
        Err(Failure::Internal(why)) => panic!("{why}"),
    }
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// `y`, and then `sums`.
    Output(Vec<u32>),
    Panic {
        site: u32,
        value: u32,
    },
}

/// `victim` is a thread's number in the grid.
pub fn run(
    gpu: &Gpu,
    image: &Emitted,
    threads: u32,
    n: u32,
    victim: u32,
) -> cudarun::Result<Outcome> {
    let numbers: Vec<_> = (0..INPUTS as u32).map(|i| i * 29 % 13 + i / 7).collect();
    let (x, z) = (gpu.upload(&numbers)?, gpu.upload(&numbers)?);
    let (y, sums) = (gpu.zeros::<u32>((BLOCKS * threads) as usize)?, gpu.zeros::<u32>(4)?);
    let (gate, board) =
        (gpu.zeros::<u8>(panic_print::gate::BYTES)?, gpu.zeros::<u32>(ring::BYTES / 4)?);
    let mut channel = panic_print::Param::default();
    (channel[param::GATE], channel[param::BOARD], channel[param::LAUNCH]) =
        (gate.as_ptr().address(), board.as_ptr().address(), u64::MAX);
    let slices = [&x, &z, &y, &sums].map(|it| [it.as_ptr().address(), it.len() as u64]);
    let mut arguments: Vec<_> =
        slices.as_flattened().iter().map(|word| word as &dyn Argument).collect();
    arguments.extend([&n as &dyn Argument, &victim]);
    let reports = image.reports || gpu.kind() == DeviceKind::Vulkan;
    arguments.extend(reports.then_some(&channel as &dyn Argument));
    let shaders = image.shaders.clone().expect("it is the first image").unwrap();
    let code = Ptx::new(&*image.ptx).with_shaders(&shaders);
    // SAFETY: these are the kernel's parameters, and it checks every index.
    unsafe { code.launch("k", gpu.grid(BLOCKS, threads), &arguments) }?;
    gpu.sync()?;
    let report = board.slice(ring::START / 4..ring::offset(1) / 4).to_vec()?;
    Ok(match report[record::SEAL / 4] {
        0 => Outcome::Output([y.to_vec()?, sums.to_vec()?].concat()),
        _ => Outcome::Panic { site: report[record::SITE / 4], value: report[record::VALUES / 4] },
    })
}

/// The compiler recurses as deep as rustc lets a macro.
pub fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}
