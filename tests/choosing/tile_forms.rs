//! The runtime's choice of a form and of its memory, for kernels that are described here by hand.

use cudarun::__private::tiles::{Memory, TensorMap};
use cudarun::__private::{
    BlockRule, Format, Image, Param, SliceArg, Source, Spec, TileForm, launch_tiled, value,
};
use cudarun::prelude::*;
use cudarun::tile::Form::{self, Mma, Plain, Wgmma};
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;

use crate::harness::*;

const KIB: u32 = 1024;
const WORD: Param = Param::new("word", u64::LAYOUT, false, 1, false);
const MAP: Param = Param::new("map", <[u8; 128]>::LAYOUT, false, 1, false);
const PIPELINE: Memory =
    Memory { least: 33 * KIB, base: KIB, stage: 32 * KIB, most_stages: 8, ..FIXED };
const FIXED: Memory =
    Memory { least: 20 * KIB, base: 0, stage: 0, most_stages: 0, is_persistent: false };
const VAST: Memory = Memory { least: 300 * KIB, ..FIXED };

/// A form that writes its own number and its dynamic shared bytes.
macro_rules! form {
    ($form:ident, $memory:expr, $target:literal, $number:literal, $maps:expr, $params:expr, $last:literal) => {{
        const PTX: &str = concat!(
            ".version 8.0\n.target ", $target, "\n.address_size 64\n",
            ".extern .shared .align 1024 .b8 tiles[];\n",
            ".visible .entry which(.param .u64 out, .param .u64 x, .param .u64 heads, .param .u64 rows, ",
            ".param .u64 columns, .param .u64 head_stride, .param .u64 row_stride", $last, ") {\n",
            ".reg .b64 %out; .reg .b32 %bytes;\n",
            "ld.param.u64 %out, [out]; mov.u32 %bytes, %dynamic_smem_size;\n",
            "st.global.u32 [%out], ", $number, "; st.global.u32 [%out+4], %bytes; ret;\n}\n",
        );
        static SOURCE: Source<'static> =
            source(&[Image { target: $target, format: Format::Ptx, bytes: PTX.as_bytes() }]);
        TileForm::new($form, $memory, $maps, kernel(&const { $params }, &SOURCE))
    }};
}

macro_rules! tiled {
    ($name:ident, $plain:expr, $mma:expr, $wgmma:expr) => {
        static $name: Kernel = {
            const MAPS: &[TensorMap] =
                &[TensorMap { param: 1, rank: 3, element_bytes: 2, rows: 128, row_bytes: 64 }];
            static FORMS: [TileForm; 3] = [
                form!(Plain, $plain, "sm_70", 0, &[], [WORD; 7], ""),
                form!(Mma, $mma, "sm_80", 1, &[], [WORD; 7], ""),
                form!(
                    Wgmma,
                    $wgmma,
                    "sm_90a",
                    2,
                    MAPS,
                    [WORD, WORD, WORD, WORD, WORD, WORD, WORD, MAP],
                    ", .param .align 64 .b8 map[128]"
                ),
            ];
            static NONE: Source<'static> = source(&[]);
            kernel(&[WORD; 7], &NONE).with_tile_forms(&FORMS)
        };
    };
}

const fn source(images: &'static [Image<'static>]) -> Source<'static> {
    Source { path: "by hand", images, max_param_bytes: 256, has_variables: false }
}

const fn kernel(params: &'static [Param], source: &'static Source<'static>) -> Kernel {
    Spec::new("which", params, BlockRule::exactly(Some([1, 1, 1])), true)
        .into_kernel("", "which", source)
}

tiled!(USUAL, FIXED, PIPELINE, PIPELINE);
tiled!(COUNTED, FIXED, PIPELINE, PIPELINE);
tiled!(GREEDY, FIXED, FIXED, VAST);
tiled!(TOO_LARGE, VAST, Memory { least: 250 * KIB, ..FIXED }, VAST);

/// An offset in bytes, three sizes and two strides. No kernel here reads the array.
type Array = [u64; 6];
const DENSE: Array = [0, 2, 100, 64, 6400, 64];
const ODD: Array = [0, 2, 100, 63, 6300, 63];

fn which(
    kernel: &'static Kernel,
    launch: Launch<'_>,
    mut array: Array,
    out: &mut Slice<u32>,
) -> Result<()> {
    let address = SliceArg::address(&out);
    array[0] += address;
    let mut values = vec![value(&address)];
    values.extend(array.iter().map(value).chain([std::ptr::null()]));
    // SAFETY: those are its parameters, and it writes two words of `out`.
    unsafe { launch_tiled(kernel, &launch, &mut values, &mut [SliceArg::claim(&out, "out")]) }
}

fn run(
    kernel: &'static Kernel,
    gpu: &Gpu,
    launch: Launch<'_>,
    array: Array,
) -> Result<(Form, u32)> {
    let mut out = gpu.zeros(2)?;
    which(kernel, launch, array, &mut out)?;
    let out = out.to_vec()?;
    Ok(([Plain, Mma, Wgmma][out[0] as usize], out[1]))
}

fn check_arrays(gpu: &Gpu) -> Result<()> {
    for (array, form) in [
        (DENSE, Wgmma),
        ([16, 2, 100, 63, 6400, 64], Wgmma),
        ([0, 1, 1, 63, 63, 63], Wgmma),
        // Heads that lie side by side in each row, and one head that is repeated.
        ([0, 8, 100, 64, 64, 512], Wgmma),
        ([0, 8, 100, 64, 0, 64], Wgmma),
        ([0, 1, 1 << 30, 8, 0, 8], Wgmma),
        (ODD, Mma),
        ([8, 2, 100, 64, 6400, 64], Mma),
        ([0, 2, 100, 64, 6404, 64], Mma),
        ([0, 2, 0, 64, 0, 64], Mma),
        ([0, 1, (1 << 30) + 1, 8, 0, 8], Mma),
        ([0, 2, 100, 64, 1 << 39, 64], Mma),
    ] {
        assert_eq!(run(&USUAL, gpu, gpu.over(1), array)?.0, form, "{array:?}");
    }
    Ok(())
}

fn check_graphs(gpu: &Gpu) -> Result<()> {
    let mut out = gpu.zeros(2)?;
    let mut graph = gpu.capture(|s| which(&USUAL, s.over(1), DENSE, &mut out))?;
    for (array, form) in [(ODD, 1), (DENSE, 2)] {
        graph.update(|s| which(&USUAL, s.over(1), array, &mut out))?;
        graph.launch()?;
        assert_eq!(out.to_vec()?[0], form);
    }
    Ok(())
}

#[test]
fn arrays_without_a_map_take_the_next_form() -> Result<()> {
    check_arrays(&Gpu::emulated()?)
}

#[test]
fn an_update_of_a_graph_may_change_the_form() -> Result<()> {
    check_graphs(&Gpu::emulated()?)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_takes_the_forms_that_the_emulator_takes() -> Result<()> {
    let gpu = Gpu::open(0)?;
    if gpu.compute_capability() != (9, 0) {
        assert_ne!(run(&USUAL, &gpu, gpu.over(1), DENSE)?.0, Wgmma);
        return Ok(());
    }
    assert_eq!(run(&USUAL, &gpu, gpu.over(1), DENSE)?, (Wgmma, 97 * KIB));
    assert_eq!(USUAL.occupancy(gpu.over(1))?.blocks_per_multiprocessor, 2);
    check_arrays(&gpu).and(check_graphs(&gpu))
}

#[test]
fn a_launch_can_bound_the_form_and_each_is_counted() -> Result<()> {
    let gpu = Gpu::emulated()?;
    for (most, bytes) in [(Plain, 20), (Mma, 97), (Mma, 97), (Wgmma, 97)] {
        assert_eq!(run(&COUNTED, &gpu, gpu.over(1).tile_form(most), DENSE)?, (most, bytes * KIB));
    }
    run(&COUNTED, &gpu, gpu.over(0), DENSE)?;
    assert_eq!([Plain, Mma, Wgmma].map(|form| COUNTED.tile_launches(form)), [1, 2, 1]);
    assert_eq!(COUNTED.occupancy(gpu.over(1))?.blocks_per_multiprocessor, 2);
    assert_eq!(COUNTED.occupancy(gpu.over(1).tile_form(Plain))?.blocks_per_multiprocessor, 10);
    Ok(())
}

#[test]
fn the_variable_bounds_the_form() {
    isolated(
        |command| _ = command.env("CUDARUN_TILES", " MMA\n"),
        || {
            let gpu = Gpu::emulated()?;
            assert_eq!(run(&USUAL, &gpu, gpu.over(1).tile_form(Wgmma), DENSE)?.0, Mma);
            assert_eq!(run(&USUAL, &gpu, gpu.over(1).tile_form(Plain), DENSE)?.0, Plain);
            Ok(())
        },
    );
}

#[test]
fn a_wrong_variable_is_an_error() {
    isolated(
        |command| _ = command.env("CUDARUN_TILES", "fast"),
        || {
            let gpu = Gpu::emulated()?;
            let outcome = run(&USUAL, &gpu, gpu.over(1), DENSE);
            assert_fails(outcome, ErrorKind::InvalidArgument, &["CUDARUN_TILES", "`wgmma`"]);
            Ok(())
        },
    );
}

#[test]
fn shared_bytes_set_the_stages() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let with = |bytes: i32| run(&USUAL, &gpu, gpu.over(1).shared_bytes(bytes), DENSE);
    assert_eq!(with(200_000)?, (Wgmma, 193 * KIB));
    assert_eq!(with(40_000)?, (Wgmma, 33 * KIB));
    assert_eq!(with(30_000)?, (Plain, 20 * KIB));
    assert_fails(with(100), ErrorKind::InvalidLaunch, &["need 20480 bytes", "allows them 100"]);
    assert_fails(with(-1), ErrorKind::InvalidLaunch, &["negative"]);
    Ok(())
}

#[test]
fn a_form_that_does_not_fit_is_passed_over() -> Result<()> {
    let gpu = Gpu::emulated()?;
    assert_eq!(run(&GREEDY, &gpu, gpu.over(1), DENSE)?, (Mma, 20 * KIB));
    let phrases = ["need 256000 bytes", "232448 in all", "smaller tiles"];
    assert_fails(run(&TOO_LARGE, &gpu, gpu.over(1), DENSE), ErrorKind::Unsupported, &phrases);
    assert_fails(TOO_LARGE.resources(&gpu), ErrorKind::Unsupported, &phrases);
    Ok(())
}

/// The targets that the stand-in is given to load, over two launches.
fn loads() -> Result<Vec<String>> {
    let gpu = Gpu::open(0)?;
    (0..2).try_for_each(|_| which(&USUAL, gpu.over(1), DENSE, &mut gpu.zeros(2)?))?;
    let target = |call: &String| call.split(' ').nth(1).unwrap_or("refused").to_owned();
    Ok(calls_about(&["ModuleLoad"]).iter().map(target).collect())
}

#[test]
fn only_the_form_that_runs_is_loaded() {
    with_stand_in("", || loads().map(|loads| assert_eq!(loads, ["sm_90a"])));
}

#[test]
fn sm_120_has_no_wgmma() {
    with_stand_in("capability=120", || loads().map(|loads| assert_eq!(loads, ["sm_80"])));
}

#[test]
fn sm_75_takes_the_plain_form() {
    with_stand_in("capability=75", || loads().map(|loads| assert_eq!(loads, ["sm_70"])));
}

#[test]
fn a_refused_image_is_tried_once() {
    const INVALID_PTX: u32 = 218;
    with_stand_in("", || {
        fail_next("cuModuleLoadDataEx", INVALID_PTX);
        loads().map(|loads| assert_eq!(loads, ["refused", "sm_80"]))
    });
}

#[test]
fn a_driver_without_maps_takes_the_next_form() {
    let scratch = Scratch::new("no maps");
    let without = [("cuTensorMapEncodeTiled", "cuTensorMapEncodeTilex")];
    isolated(
        |command| use_driver(command, &scratch.install("libcuda.so.1", &without)),
        || loads().map(|loads| assert_eq!(loads, ["sm_80"])),
    );
}

#[test]
fn a_map_describes_its_array_and_is_encoded_once() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let mut out = gpu.zeros(2)?;
        let address = SliceArg::address(&&*out);
        let mut launch = |array| which(&USUAL, gpu.over(1), array, &mut out);
        [DENSE, DENSE, [0, 2, 100, 64, 6400, 72]].into_iter().try_for_each(&mut launch)?;
        let calls = calls_about(&["TensorMap", "Launch"]);
        assert_eq!(calls.len(), 5, "{calls:?}");
        // The stand-in's kernels have 4 KiB of static memory, and its blocks may have 100.
        assert!(calls[1].contains(&format!("<1,1,1> {} ", 65 * KIB)), "{calls:?}");
        for (call, stride) in [(1, 128), (2, 128), (4, 144)] {
            let map =
                format!("map {address:#x} type 1 [64, 100, 2] [{stride}, 12800] [32, 128, 1]");
            assert!(calls[call].ends_with(&format!("{map} swizzle 2")), "{calls:?}");
        }

        fail_next("cuTensorMapEncodeTiled", 1);
        launch([0, 3, 100, 64, 6400, 64])?;
        assert_eq!(USUAL.tile_launches(Mma), 1);
        fail_next("cuTensorMapEncodeTiled", 999);
        assert_eq!(launch([0, 3, 100, 64, 6400, 64]).unwrap_err().driver_code(), Some(999));
        Ok(())
    });
}
