//! Managed memory's hints, and what can be asked of a device, a pointer or a kernel.

use std::fmt::Write;

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::{
    Advice, Attribute, ErrorKind, FunctionAttribute, Limit, MemoryKind, PciAddress, Result, Uuid,
    Waiting,
};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::isolated;
use cudarun_tests::reporting::increment;

const INVALID: ErrorKind = ErrorKind::InvalidArgument;

#[test]
fn names_parse_in_each_tools_spelling() -> Result<()> {
    let uuid = "GPU-00112233-4455-6677-8899-aabbccddeeff";
    for text in [uuid, &uuid[4..], &uuid.to_uppercase(), &uuid.replace("GPU", " MIG")] {
        assert_eq!(text.parse::<Uuid>()?, Uuid(std::array::from_fn(|at| at as u8 * 0x11)));
        assert_eq!(text.parse::<Uuid>()?.to_string(), uuid);
    }
    for text in [
        "",
        &uuid[..39],
        &format!("{uuid}-0"),
        &uuid.replace("-00", "-+0"),
        &uuid.replace("ff", "é"),
    ] {
        assert_fails(text.parse::<Uuid>(), INVALID, &["nvidia-smi -L"]);
    }
    for text in ["0000:3b:00.0", "00000000:3B:00.0\r\n", "3b:00.0", "0:3b:0"] {
        assert_eq!(text.parse::<PciAddress>()?.to_string(), "0000:3b:00.0");
    }
    assert_eq!("10002:ff:1f.7".parse::<PciAddress>()?.to_string(), "10002:ff:1f.7");
    for text in ["", "3b", "13b:00.0", "0:0:3b:00.0", "3b:00.", "-1:3b:00.0", "3g:00.0"] {
        assert_fails(text.parse::<PciAddress>(), INVALID, &["0000:3b:00.0"]);
    }
    Ok(())
}

#[test]
fn hints_about_managed_memory_change_no_value() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (other, mut from, mut to) = (gpu.stream()?, gpu.managed(5000)?, gpu.managed(5000)?);
    from.host_mut()?.fill(4);
    let all = [
        Advice::ReadMostly,
        Advice::PreferDevice,
        Advice::PreferHost,
        Advice::AccessedByDevice,
        Advice::AccessedByHost,
    ];
    for advice in all {
        gpu.advise(&from, advice)?;
        other.prefetch(&from.slice(1..))?;
        increment(gpu.over(5000), &from, &mut to)?;
        other.prefetch_to_host(&to)?;
        assert_eq!(*to.host()?, [5; 5000]);
        gpu.withdraw_advice(&from, advice)?;
    }
    gpu.prefetch(&from.slice(..0))?;
    assert_fails(gpu.prefetch(&gpu.zeros::<u8>(1)?), INVALID, &["`managed`"]);
    assert_fails(gpu.advise(&gpu.pinned::<u8>(1)?, Advice::ReadMostly), INVALID, &["`managed`"]);
    assert_fails(gpu.capture(|s| s.prefetch(&from)), INVALID, &["in a capture"]);
    let _guard = from.host()?;
    assert_fails(gpu.prefetch(&from), INVALID, &["guard"]);
    Ok(())
}

#[test]
fn a_pointer_tells_of_its_buffer() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (plain, pinned, managed) = (gpu.zeros::<u16>(10)?, gpu.pinned(10)?, gpu.managed(10)?);
    let kinds = [MemoryKind::Device, MemoryKind::Pinned, MemoryKind::Managed];
    for (slice, kind) in [&*plain, &*pinned, &*managed].into_iter().zip(kinds) {
        let info = gpu.pointer_info(slice.as_ptr().wrapping_add(9))?.unwrap();
        assert_eq!((info.kind, info.start, info.bytes), (kind, slice.as_ptr().cast(), 20));
        assert_eq!((info.is_buffer, info.ordinal), (true, gpu.ordinal()));
    }
    let unmapped = gpu.growable::<u8>(1 << 30)?;
    let host = std::ptr::from_ref(&kinds).addr() as u64;
    for address in [0, 1, u64::MAX, host, unmapped.as_ptr().address()] {
        assert_eq!(gpu.pointer_info(DevicePtr::<u8>::from_address(address))?, None);
    }
    Ok(())
}

/// A kernel that keeps 60 values at once.
fn hungry() -> Code {
    let mut body = String::new();
    (0..60)
        .for_each(|at| writeln!(body, "ld.volatile.global.u32 %r{at}, [%x+{}];", 4 * at).unwrap());
    (0..60).for_each(|at| {
        writeln!(body, "st.volatile.global.u32 [%x+{}], %r{};", 4 * at, 59 - at).unwrap()
    });
    Code::ptx(format!(
        ".version 7.4\n.target sm_70\n.address_size 64\n.visible .entry reverse(.param .u64 x) {{
        .reg .b64 %x;\n.reg .b32 %r<60>;\n.shared .b8 unused[16];\nld.param.u64 %x, [x];\n{body}ret;\n}}"
    ))
}

#[test]
fn a_register_cap_keeps_the_answers() -> Result<()> {
    let gpu = Gpu::auto()?;
    let empty = Code::ptx(
        ".version 7.4\n.target sm_70\n.address_size 64\n.visible .entry other() { ret; }",
    );
    let capped = hungry().max_registers(32);
    for (parts, is_capped) in [
        (vec![hungry()], false),
        (vec![capped], true),
        (vec![hungry(), empty.max_registers(32)], true),
    ] {
        let reverse = gpu.link(&parts)?.function::<(&mut [u32],)>("reverse")?;
        let mut x = gpu.upload(&Vec::from_iter(0..60))?;
        // SAFETY: the kernel uses 60 elements.
        unsafe { reverse.launch(gpu.grid(1, 1), &mut x) }?;
        assert!(x.to_vec()?.into_iter().eq((0..60).rev()));
        let registers = reverse.attribute(FunctionAttribute::NUM_REGS)?;
        assert!(gpu.is_emulated() || (registers <= 32) == is_capped, "{registers} of {parts:?}");
    }
    assert_fails(gpu.load(&hungry().max_registers(256)), INVALID, &["16 to 255"]);
    Ok(())
}

#[test]
fn only_the_hints_among_a_kernels_attributes_can_be_set() -> Result<()> {
    let gpu = Gpu::auto()?;
    let reverse = gpu.load(&hungry())?.function::<(&mut [u32],)>("reverse")?;
    let carveout = FunctionAttribute::PREFERRED_SHARED_MEMORY_CARVEOUT;
    reverse.set_attribute(carveout, 50)?;
    assert_fails(reverse.set_attribute(carveout, 101), INVALID, &["-1 to 100"]);
    assert_fails(reverse.set_attribute(FunctionAttribute::NUM_REGS, 32), INVALID, &["CARVEOUT"]);
    if gpu.is_emulated() {
        assert_fails(reverse.attribute(carveout), ErrorKind::Unsupported, &["real GPU"]);
        return Ok(());
    }
    let (major, minor) = gpu.compute_capability();
    assert_eq!(reverse.attribute(carveout)?, 50);
    assert_eq!(reverse.attribute(FunctionAttribute::BINARY_VERSION)? as u32, 10 * major + minor);
    if major >= 9 {
        FunctionAttribute::ALL.iter().try_for_each(|&it| reverse.attribute(it).map(drop))?;
        reverse.set_attribute(FunctionAttribute::NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)?;
        let clusters =
            |size: u32| reverse.occupancy(gpu.grid(size, 32).cluster(size)).map(|it| it.clusters);
        assert!(clusters(2)? > clusters(16)? && clusters(16)? > Some(0));
    }
    assert_eq!(reverse.occupancy(gpu.grid(1, 32))?.clusters, None);
    Ok(())
}

#[test]
fn the_emulator_says_what_it_lacks_and_ignores_hints() -> Result<()> {
    let (gpu, lacking) = (Gpu::emulated()?, ErrorKind::Unsupported);
    assert_fails(gpu.uuid(), lacking, &["UUID"]);
    assert_fails(gpu.pci_address(), lacking, &["PCI"]);
    assert_fails(gpu.set_limit(Limit::StackBytes, 4096), lacking, &["limit"]);
    assert_fails(gpu.event()?.raw_event(), lacking, &["raw event"]);
    gpu.set_waiting(Waiting::Sleep).and(gpu.start_nsight()).and(gpu.stop_nsight())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_is_opened_by_each_of_its_names() -> Result<()> {
    let gpu = Gpu::open(0)?;
    let (uuid, address) = (gpu.uuid()?, gpu.pci_address()?);
    println!("{uuid} at {address}");
    assert_eq!(i32::from(address.bus), gpu.attribute(Attribute::PCI_BUS_ID)?);
    assert_eq!(Gpu::open_by_uuid(uuid)?.ordinal(), Some(0));
    assert_eq!(Gpu::open_by_pci_address(address)?.ordinal(), Some(0));
    assert_fails(Gpu::open_by_uuid(Uuid([0; 16])), ErrorKind::NoDevice, &[&uuid.to_string()]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_settings_hold() {
    isolated(
        |_| {},
        || {
            let gpu = Gpu::open(0)?;
            for (limit, bytes) in [
                (Limit::StackBytes, 2048),
                (Limit::PrintfBytes, 16 << 20),
                (Limit::MallocBytes, 16 << 20),
                (Limit::L2FetchBytes, 32),
            ] {
                gpu.set_limit(limit, bytes)?;
                assert_eq!(gpu.limit(limit)?, bytes, "{limit:?}");
            }
            assert_fails(gpu.set_limit(Limit::StackBytes, 1 << 40), INVALID, &["ask for less"]);
            for waiting in [Waiting::Sleep, Waiting::Yield, Waiting::Spin, Waiting::Auto] {
                gpu.set_waiting(waiting)?;
                assert_eq!(gpu.filled(1, 2u8)?.to_vec()?, [2]);
            }
            gpu.start_nsight().and(gpu.stop_nsight())
        },
    );
}

#[test]
#[ignore = "needs a GPU"]
#[cfg(target_os = "linux")]
fn gpu_driver_agrees_about_hints_pointers_and_events() -> Result<()> {
    use std::ffi::c_void;

    let gpu = Gpu::open(0)?;
    // SAFETY: it is the driver, these are its signatures, and each call gets what it asks for.
    unsafe {
        let driver = libloading::Library::new("libcuda.so.1").unwrap();
        let range = driver
            .get::<unsafe extern "C" fn(*mut i32, usize, i32, u64, usize) -> u32>(
                "cuMemRangeGetAttribute",
            )
            .unwrap();
        let create = driver
            .get::<unsafe extern "C" fn(*mut *mut c_void, u32) -> u32>("cuEventCreate")
            .unwrap();
        let query = driver.get::<unsafe extern "C" fn(*mut c_void) -> u32>("cuEventQuery").unwrap();

        let managed = gpu.managed::<u8>(4 << 20)?;
        // Whether it is read mostly, where it is preferred, and where it was last prefetched to.
        let state = || {
            [1, 2, 4].map(|attribute| {
                let mut value = 0;
                assert_eq!(
                    range(&mut value, 4, attribute, managed.as_ptr().address(), managed.len()),
                    0
                );
                value
            })
        };
        gpu.advise(&managed, Advice::ReadMostly)?;
        gpu.advise(&managed, Advice::PreferHost)?;
        gpu.prefetch(&managed).and(gpu.sync())?;
        assert_eq!(state(), [1, -1, 0]);
        gpu.withdraw_advice(&managed, Advice::ReadMostly)?;
        gpu.advise(&managed, Advice::PreferDevice)?;
        gpu.prefetch_to_host(&managed).and(gpu.sync())?;
        assert_eq!(state(), [0, 0, -1]);

        let adopted = gpu.adopt_memory(managed.as_ptr().wrapping_add(256), 16, ())?;
        gpu.prefetch(&adopted)?;
        let pooled = gpu.zeros::<u8>(100)?;
        let beside = gpu.pointer_info(pooled.as_ptr().wrapping_add(100))?.unwrap();
        assert_eq!(
            (beside.kind, beside.ordinal, beside.is_buffer),
            (MemoryKind::Device, Some(0), false)
        );
        assert!(beside.bytes > 100 && beside.start.address() <= pooled.as_ptr().address());

        let (mut theirs, other, mut large) =
            (std::ptr::null_mut(), gpu.stream()?, gpu.zeros::<u8>(1 << 30)?);
        assert_eq!(create(&mut theirs, 0), 0);
        (0..100).try_for_each(|_| gpu.zero(&mut large))?;
        let ours = gpu.event()?;
        gpu.record_raw_event(theirs)?;
        other.wait_raw_event(theirs)?;
        other.sync()?;
        assert_eq!([query(theirs), query(ours.raw_event()?)], [0, 0]);
    }
    Ok(())
}
