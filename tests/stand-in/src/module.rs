use std::ffi::{CStr, c_char};

use cudarun_ptx::panic_print;
use cudarun_ptx::tiles::MAP_BYTES;
use cudarun_ptx::{Header, Module, Version};

use crate::exports;
use crate::state::{INVALID_VALUE, State, setting};

const INVALID_PTX: u32 = 218;
const UNSUPPORTED_PTX_VERSION: u32 = 222;
const NOT_FOUND: u32 = 500;
const ERROR_LOG_BUFFER: i32 = 5;

/// Machine code is not read. This is the one kernel that the tests' cubins and fatbins have.
const IN_EVERY_BINARY: &str = ".version 7.0\n.target sm_70\n.entry which(.param .u64 out) {}";

/// Why a driver would refuse `text`. It takes `novel` for an instruction from CUDA 13.5.
fn objection(text: &str, version: Version) -> Option<(u32, String)> {
    let cuda = setting("version") as u32;
    if version > (Version { major: cuda / 1000 - 4, minor: cuda % 1000 / 10 }) {
        return Some((UNSUPPORTED_PTX_VERSION, format!("Unsupported .version {version}")));
    }
    let fault = match text {
        _ if !text.is_ascii() => "Unexpected non-ASCII character",
        _ if text.contains("novel") && cuda < 13050 => {
            "Not a name of any known instruction: 'novel'"
        }
        _ => return None,
    };
    Some((INVALID_PTX, fault.into()))
}

impl State {
    /// `shape` is the grid, the block and the shared bytes.
    unsafe fn launch(
        &mut self,
        function: usize,
        [gx, gy, gz, bx, by, bz, shared]: [u32; 7],
        stream: usize,
        arguments: *const *const u8,
    ) -> Result<(), u32> {
        self.queue_or_capture(stream)?;
        let (name, sizes, _) = self.functions[function - 1].clone();
        self.note(format_args!("{name} <{gx},{gy},{gz}> <{bx},{by},{bz}> {shared}"));
        for (index, size) in sizes.into_iter().enumerate() {
            // SAFETY: there is a pointer to each argument. A struct may have padding, which must not be
            // read, but no test's struct has the size of a report's.
            unsafe {
                let argument = *arguments.add(index);
                if size == panic_print::PARAM_BYTES {
                    self.last_report = *argument.cast();
                }
                if size == MAP_BYTES && *argument.cast::<[u8; 4]>() == *b"map " {
                    self.note(CStr::from_ptr(argument.cast()).to_string_lossy());
                    continue;
                }
                let is_number = size <= 8;
                let bytes = std::slice::from_raw_parts(argument, if is_number { size } else { 0 });
                let value = bytes.iter().rfold(0u64, |value, &byte| value << 8 | u64::from(byte));
                self.note(if is_number { format!("{value:#x}") } else { format!("[{size}]") });
            }
        }
        Ok(())
    }
}

#[repr(C)]
pub struct LaunchConfig {
    shape: [u32; 7],
    stream: usize,
    /// Each is an id, padding and a value.
    attributes: *const [u32; 18],
    count: u32,
}

exports! {
    in_context fn cuModuleLoadDataEx(
        state, module: *mut usize, image: *const c_char, count: u32, options: *const i32, values: *const *mut u8
    ) {
        let mut text = CStr::from_ptr(image).to_string_lossy();
        if !text.contains(".version") {
            match text.starts_with("\x7FELF") {
                true => state.note(format_args!("cubin sm_{}", *image.add(49))),
                false => state.note("fatbin"),
            }
            text = IN_EVERY_BINARY.into();
        }
        let Header { version, target, .. } = Header::parse(&text).map_err(|_| INVALID_PTX)?;
        state.note(format_args!("{target} {version}"));
        if let Some((status, log)) = objection(&text, version) {
            if let Some(index) = (0..count as usize).find(|&index| *options.add(index) == ERROR_LOG_BUFFER) {
                (*values.add(index)).copy_from(log.as_ptr(), log.len());
            }
            return Err(status);
        }
        state.modules.push(text.into_owned());
        *module = state.modules.len();
    }
    in_context fn cuModuleUnload(state, module: usize) { state.note(module); }
    in_context fn cuModuleGetFunction(state, function: *mut usize, module: usize, name: *const c_char) {
        let name = CStr::from_ptr(name).to_string_lossy().into_owned();
        state.note(module);
        let limit = state.modules[module - 1].lines().find_map(|line| line.strip_prefix(".maxnreg ")?.parse().ok());
        let registers = setting("registers").min(limit.unwrap_or(255));
        let module = Module::parse(&state.modules[module - 1]).map_err(|_| INVALID_PTX)?;
        let kernel = module.kernels().find(|kernel| kernel.name == name).ok_or(NOT_FOUND)?;
        let sizes = kernel.params.iter().map(|param| param.size().unwrap() as usize).collect();
        state.note(&name);
        state.functions.push((name, sizes, registers));
        *function = state.functions.len();
    }
    in_context fn cuFuncGetAttribute(state, value: *mut i32, attribute: i32, function: usize) {
        let registers = state.functions[function - 1].2;
        let spilled = 4 * setting("needed").saturating_sub(registers);
        // The largest block, the static shared memory, the constant and the local memory, and the registers.
        *value = [1024, 4096, 0, spilled as i32, registers as i32].get(attribute as usize).copied().unwrap_or(0);
    }
    in_context fn cuFuncSetAttribute(state, function: usize, attribute: i32, value: i32) {
        state.note(format_args!("{attribute}={value}"));
    }
    in_context fn cuOccupancyMaxPotentialBlockSize(
        state, grid: *mut i32, block: *mut i32, function: usize, by_block: usize, shared: usize, limit: i32
    ) {
        (*grid, *block) = (1, 192);
    }
    in_context fn cuLaunchKernel(
        state, function: usize, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32,
        stream: usize, arguments: *const *const u8, extra: usize
    ) {
        state.launch(function, [gx, gy, gz, bx, by, bz, shared], stream, arguments)?;
    }
    in_context fn cuLaunchCooperativeKernel(
        state, function: usize, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32,
        stream: usize, arguments: *const *const u8
    ) {
        state.launch(function, [gx, gy, gz, bx, by, bz, shared], stream, arguments)?;
    }
    in_context fn cuLaunchKernelEx(
        state, config: *const LaunchConfig, function: usize, arguments: *const *const u8, extra: usize
    ) {
        let LaunchConfig { shape, stream, attributes, count } = *config;
        for attribute in std::slice::from_raw_parts(attributes, count as usize) {
            state.note(format_args!("{}={:?}", attribute[0], &attribute[2..5]));
        }
        state.launch(function, shape, stream, arguments)?;
    }
    in_context fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        state, blocks: *mut i32, function: usize, threads: i32, shared: usize
    ) {
        let registers = state.functions[function - 1].2.next_multiple_of(8).max(32);
        *blocks = 65536 / registers as i32 / threads;
    }
    // Its map is a text of what it was given, which a launch logs.
    in_context fn cuTensorMapEncodeTiled(
        state, map: *mut u8, data_type: i32, rank: u32, address: u64, sizes: *const u64, strides: *const u64,
        window: *const u32, steps: *const u32, interleave: i32, swizzle: i32, promotion: i32, fill: i32
    ) {
        use std::slice::from_raw_parts;
        let rank = rank as usize;
        let (sizes, strides) = (from_raw_parts(sizes, rank), from_raw_parts(strides, rank - 1));
        let (window, steps) = (from_raw_parts(window, rank), from_raw_parts(steps, rank));
        let is_aligned = map.addr().is_multiple_of(64) && strides.iter().chain([&address]).all(|it| it % 16 == 0);
        if !is_aligned || sizes.contains(&0) || steps.iter().any(|&it| it != 1) || interleave != 0 || fill != 0 {
            return Err(INVALID_VALUE);
        }
        let text = format!("map {address:#x} type {data_type} {sizes:?} {strides:?} {window:?} swizzle {swizzle}");
        map.write_bytes(0, MAP_BYTES);
        map.copy_from(text.as_ptr(), text.len().min(MAP_BYTES - 1));
    }
}
