//! Poses as Vulkan's loader, in front of the real one. It counts calls, fails them on request, and describes a poorer
//! or a richer device than there is.
//!
//! | In `STAND_IN_VULKAN` | The device then has |
//! |---|---|
//! | `largest=N` | at most so many bytes in an allocation |
//! | `allocations=N` | at most so many allocations |
//! | `heap=N` | so many bytes in each heap |
//! | `widest=N` | at most so many workgroups along x |
//! | `queues=N` | so many queues, which are all one real queue |
//! | `f64=0`, `i64=0` | no such numbers in shaders |

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{LazyLock, Mutex};

use ash::vk::{self, Handle};
use libloading::Library;

#[derive(Default)]
struct Call {
    real: Option<unsafe extern "system" fn()>,
    count: u64,
    /// What it returns in place of running, and for how many more calls.
    failure: Option<(vk::Result, u64)>,
}

static CALLS: Mutex<BTreeMap<String, Call>> = Mutex::new(BTreeMap::new());
/// The last value that each semaphore has been promised. The lock is also the real queue's.
static SIGNALLED: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());

fn setting(name: &str) -> Option<u64> {
    let all = std::env::var("STAND_IN_VULKAN").ok()?;
    all.split(',').find_map(|it| it.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

fn with_call<T>(name: &str, work: impl FnOnce(&mut Call) -> T) -> T {
    work(CALLS.lock().unwrap().entry(name.into()).or_default())
}

/// Has the next `times` calls of a function return `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stand_in_vulkan_fail(name: *const c_char, status: i32, times: u64) {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    with_call(&name, |call| call.failure = Some((vk::Result::from_raw(status), times)));
}

/// How many calls of a function have reached the real one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stand_in_vulkan_count(name: *const c_char) -> u64 {
    // SAFETY: the caller passes a C string.
    with_call(&unsafe { CStr::from_ptr(name) }.to_string_lossy(), |call| call.count)
}

fn enter(name: &str) -> Result<unsafe extern "system" fn(), vk::Result> {
    with_call(name, |call| {
        if let Some((status, times @ 1..)) = &mut call.failure {
            *times -= 1;
            return Err(*status);
        }
        call.count += 1;
        Ok(call.real.unwrap())
    })
}

trait Failure {
    fn of(status: vk::Result) -> Self;
}

impl Failure for vk::Result {
    fn of(status: vk::Result) -> Self {
        status
    }
}

impl Failure for () {
    fn of(_: vk::Result) {}
}

/// Defines the functions that stand in front of real ones. A body gets the real one as `$real`.
macro_rules! wrappers {
    ($($name:ident($($arg:ident: $ty:ty),*) -> $out:ty $(= |$real:ident| $body:block)?;)*) => {
        $(unsafe extern "system" fn $name($($arg: $ty),*) -> $out {
            type Real = unsafe extern "system" fn($($ty),*) -> $out;
            match enter(stringify!($name)) {
                // SAFETY: that is its signature, and the caller passes what Vulkan asks for.
                Ok(real) => unsafe {
                    let real = std::mem::transmute::<unsafe extern "system" fn(), Real>(real);
                    wrappers!(@run real($($arg),*) $($real $body)?)
                },
                Err(status) => Failure::of(status),
            }
        })*

        fn wrapper(name: &str) -> Option<*const ()> {
            match name {
                $(stringify!($name) => Some($name as *const ()),)*
                _ => None,
            }
        }
    };
    (@run $function:ident($($arg:ident),*)) => { $function($($arg),*) };
    (@run $function:ident($($arg:ident),*) $real:ident $body:block) => {{ let $real = $function; $body }};
}

type In = *const c_void;
type Out = *mut c_void;

wrappers! {
    vkCreateBuffer(device: In, info: In, allocator: In, made: Out) -> vk::Result;
    vkDestroyBuffer(device: In, buffer: u64, allocator: In) -> ();
    vkAllocateMemory(device: In, info: In, allocator: In, made: Out) -> vk::Result;
    vkFreeMemory(device: In, memory: u64, allocator: In) -> () = |real| {
        with_call("vkFreeMemory", |call| call.count -= u64::from(memory == 0));
        real(device, memory, allocator)
    };
    vkBindBufferMemory(device: In, buffer: u64, memory: u64, offset: u64) -> vk::Result;
    vkMapMemory(device: In, memory: u64, offset: u64, size: u64, flags: u32, made: Out) -> vk::Result;
    vkCreateCommandPool(device: In, info: In, allocator: In, made: Out) -> vk::Result;
    vkDestroyCommandPool(device: In, pool: u64, allocator: In) -> ();
    vkAllocateCommandBuffers(device: In, info: In, made: Out) -> vk::Result;
    vkBeginCommandBuffer(buffer: In, info: In) -> vk::Result;
    vkEndCommandBuffer(buffer: In) -> vk::Result;
    vkCmdPipelineBarrier(buffer: In, from: u32, to: u32, flags: u32, count: u32, all: In, buffers: u32, of_buffers: In, images: u32, of_images: In) -> ();
    vkCmdDispatch(buffer: In, x: u32, y: u32, z: u32) -> ();
    vkCreateQueryPool(device: In, info: In, allocator: In, made: Out) -> vk::Result;
    vkCreateSemaphore(device: In, info: In, allocator: In, made: Out) -> vk::Result;
    vkDestroySemaphore(device: In, semaphore: u64, allocator: In) -> ();
    vkCreateComputePipelines(device: In, cache: u64, count: u32, infos: In, allocator: In, made: Out) -> vk::Result;
    vkWaitSemaphores(device: In, info: In, limit: u64) -> vk::Result;
    vkGetSemaphoreCounterValue(device: In, semaphore: u64, value: Out) -> vk::Result;
    vkDestroyDevice(device: In, allocator: In) -> ();

    vkGetDeviceProcAddr(device: In, name: *const c_char) -> In = |real| { wrap(name, real(device, name)) };

    vkQueueSubmit(queue: In, count: u32, infos: *const vk::SubmitInfo<'_>, fence: u64) -> vk::Result = |real| {
        let mut signalled = SIGNALLED.lock().unwrap();
        for info in std::slice::from_raw_parts(infos, count as usize) {
            let values = &*info.p_next.cast::<vk::TimelineSemaphoreSubmitInfo<'_>>();
            for index in 0..info.wait_semaphore_count as usize {
                let promised = signalled.get(&info.p_wait_semaphores.add(index).read().as_raw());
                assert!(promised >= Some(&*values.p_wait_semaphore_values.add(index)), "a wait came before its signal");
                with_call("waits between queues", |call| call.count += 1);
            }
            signalled.insert(info.p_signal_semaphores.read().as_raw(), *values.p_signal_semaphore_values);
        }
        real(queue, count, infos, fence)
    };
    vkCreateDevice(physical: In, info: *const vk::DeviceCreateInfo<'_>, allocator: In, made: Out) -> vk::Result = |real| {
        let one = [(*(*info).p_queue_create_infos).queue_priorities(&[0.0])];
        let info = if setting("queues").is_some() { (*info).queue_create_infos(&one) } else { *info };
        real(physical, &info, allocator, made)
    };
    vkGetDeviceQueue(device: In, family: u32, index: u32, made: Out) -> () = |real| {
        real(device, family, setting("queues").map_or(index, |_| 0), made)
    };
    vkGetPhysicalDeviceQueueFamilyProperties(physical: In, count: *mut u32, all: *mut vk::QueueFamilyProperties) -> () = |real| {
        real(physical, count, all);
        if let Some(queues) = setting("queues").filter(|_| !all.is_null()) {
            (0..*count as usize).for_each(|index| (*all.add(index)).queue_count = queues as u32);
        }
    };
    vkGetPhysicalDeviceMemoryProperties(physical: In, found: *mut vk::PhysicalDeviceMemoryProperties) -> () = |real| {
        real(physical, found);
        (*found).memory_heaps.iter_mut().for_each(|heap| replace(&mut heap.size, "heap"));
    };
    vkGetPhysicalDeviceProperties(physical: In, found: *mut vk::PhysicalDeviceProperties) -> () = |real| {
        real(physical, found);
        replace(&mut (*found).limits.max_memory_allocation_count, "allocations");
        replace(&mut (*found).limits.max_compute_work_group_count[0], "widest");
    };
    vkGetPhysicalDeviceProperties2(physical: In, found: *mut vk::BaseOutStructure<'_>) -> () = |real| {
        real(physical, found);
        let mut next = found;
        while !next.is_null() {
            if (*next).s_type == vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES {
                replace(&mut (*next.cast::<vk::PhysicalDeviceVulkan11Properties<'_>>()).max_memory_allocation_size, "largest");
            }
            next = (*next).p_next;
        }
    };
    vkGetPhysicalDeviceFeatures2(physical: In, found: *mut vk::PhysicalDeviceFeatures2<'_>) -> () = |real| {
        real(physical, found);
        replace(&mut (*found).features.shader_float64, "f64");
        replace(&mut (*found).features.shader_int64, "i64");
    };
}

impl Failure for In {
    fn of(_: vk::Result) -> Self {
        std::ptr::null()
    }
}

fn replace<T: TryFrom<u64>>(value: &mut T, name: &str) {
    if let Some(given) = setting(name).and_then(|given| given.try_into().ok()) {
        *value = given;
    }
}

/// What to hand out in place of the real function of this name.
unsafe fn wrap(name: *const c_char, real: In) -> In {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let Some(wrapper) = wrapper(&name).filter(|_| !real.is_null()) else { return real };
    // SAFETY: it is a function's address, or null.
    let real = unsafe { std::mem::transmute::<In, vk::PFN_vkVoidFunction>(real) };
    with_call(&name, |call| call.real = real);
    wrapper.cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetInstanceProcAddr(instance: In, name: *const c_char) -> In {
    // SAFETY: it is the system's loader.
    static LOADER: LazyLock<Library> =
        LazyLock::new(|| unsafe { Library::new("libvulkan.so.1") }.unwrap());
    type Real = unsafe extern "system" fn(In, *const c_char) -> In;
    // SAFETY: that is its signature, and the caller passes what Vulkan asks for.
    unsafe { wrap(name, LOADER.get::<Real>("vkGetInstanceProcAddr").unwrap()(instance, name)) }
}
