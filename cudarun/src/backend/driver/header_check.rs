//! Has a C compiler compare our declarations with `cuda.h`.

use std::path::Path;

use super::api::{self, CONSTANTS, SIGNATURES};
use super::status::Status;
use super::structs::LAYOUTS;
use crate::backend::MapLayout;
use crate::data::Form;
use crate::{Attribute, FunctionAttribute, c_check};

/// What `cuda.h` calls one of our types.
fn c_name(rust: &str) -> String {
    if let Some((_, name, ..)) = LAYOUTS.iter().find(|layout| layout.0 == rust) {
        return (*name).into();
    }
    let name = match rust {
        "Status" => "CUresult",
        "DeviceAttribute" => "CUdevice_attribute",
        "FunctionAttribute" => "CUfunction_attribute",
        "PointerAttribute" => "CUpointer_attribute",
        "MemAdvise" => "CUmem_advise",
        "GranularityKind" => "CUmemAllocationGranularity_flags",
        "ResourceView" => "CUDA_RESOURCE_VIEW_DESC",
        "JitOption" => "CUjit_option",
        "u64" => "cuuint64_t",
        "DevicePtr" => "CUdeviceptr",
        "SharedSizeFn" => "CUoccupancyB2DSize",
        handle => return format!("CU{}", handle[..1].to_lowercase() + &handle[1..]),
    };
    name.into()
}

fn signature_claim(symbol: &str, params: &[&str]) -> String {
    c_check::signature_claim(symbol, params, "Status", c_name)
}

fn refuted(claims: &[String]) -> String {
    let toolkit =
        std::env::var("CUDA_PATH").expect("set CUDA_PATH to a folder with include/cuda.h");
    // The internal mode declares every version of a function under its exported symbol.
    let preamble = "#define __CUDA_API_VERSION_INTERNAL\n#include <cuda.h>";
    c_check::refuted(preamble, &Path::new(&toolkit).join("include"), claims)
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_header_agrees_with_our_tables() {
    let mut claims = vec![
        "sizeof(CUdeviceptr) == 8 && sizeof(CUdevice) == 4 && sizeof(CUresult) == 4".to_owned(),
        "sizeof(CUjit_option) == 4 && sizeof(CUstream) == sizeof(size_t)".to_owned(),
        format!("CUDA_SUCCESS == {}", Status::SUCCESS.0),
    ];
    // These two take nothing, and are in a header that NVIDIA's wheels leave out.
    let declared =
        SIGNATURES.iter().filter(|it| !["cuProfilerStart", "cuProfilerStop"].contains(&it.0));
    claims.extend(declared.map(|(symbol, params)| signature_claim(symbol, params)));
    claims.extend(CONSTANTS.iter().map(|(name, value)| format!("{name} == {value}")));
    claims.extend(
        Status::NAMES.iter().map(|(name, code)| format!("CUDA_ERROR_{name} == {}", code.0)),
    );
    for (_, name, [size, align], fields) in LAYOUTS {
        claims.push(format!("sizeof({name}) == {size} && _Alignof({name}) == {align}"));
        let offset = |(field, at): &(&str, usize)| {
            format!("__builtin_offsetof({name}, {}) == {at}", field.trim_start_matches("r#"))
        };
        claims.extend(fields.iter().map(offset));
    }
    for (name, form, sizes) in [
        ("UINT", Form::Unsigned, &[1, 2, 4, 8][..]),
        ("INT", Form::Signed, &[4, 8]),
        ("FLOAT", Form::Float, &[2, 4, 8]),
        ("BFLOAT", Form::BrainFloat, &[2]),
    ] {
        claims.extend(sizes.iter().map(|&bytes| {
            let code = MapLayout::data_type(&form, bytes);
            format!("CU_TENSOR_MAP_DATA_TYPE_{name}{} == {code}", 8 * bytes)
        }));
    }
    for (name, bytes) in [("NONE", 16), ("32B", 32), ("64B", 64), ("128B", 128)] {
        claims.push(format!("CU_TENSOR_MAP_SWIZZLE_{name} == {}", MapLayout::swizzle_over(bytes)));
    }
    claims.push(format!("CU_TENSOR_MAP_L2_PROMOTION_L2_128B == {}", MapLayout::L2_PROMOTION));
    claims.push(format!("sizeof(CUtensorMap) == {}", size_of::<api::TensorMap>()));
    let attribute = |a: &Attribute| format!("CU_DEVICE_ATTRIBUTE_{} == {}", a.name(), a.code());
    claims.extend(Attribute::ALL.iter().map(attribute));
    let attribute =
        |a: &FunctionAttribute| format!("CU_FUNC_ATTRIBUTE_{} == {}", a.name(), a.code());
    claims.extend(FunctionAttribute::ALL.iter().map(attribute));
    for (name, size) in [
        ("CUuuid", size_of::<api::Uuid>()),
        ("CUipcMemHandle", size_of::<api::IpcMemHandle>()),
        ("CUipcEventHandle", size_of::<api::IpcEventHandle>()),
        ("CUmemGenericAllocationHandle", size_of::<api::MemGenericAllocationHandle>()),
    ] {
        claims.push(format!("sizeof({name}) == {size}"));
    }
    assert_eq!(refuted(&claims), "");
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_header_refutes_a_symbol_of_another_version() {
    // The unsuffixed symbol is the 32-bit one.
    let claim = signature_claim("cuMemAlloc", &["*mut DevicePtr", "usize"]);
    assert!(refuted(&[claim]).contains("static assertion failed"));
}
