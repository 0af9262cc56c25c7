//! Arrays, textures and surfaces.

use cudarun::prelude::*;
use cudarun::texture::{AddressMode, Filter, Sampler};
use cudarun::{ErrorKind, MemoryOptions};
use cudarun_tests::assert_fails;

use crate::harness::*;
use crate::injection::fail_each_call;

#[test]
fn the_driver_gets_the_axes_in_its_own_order_and_makes_each_object_once() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let (image, line) = (gpu.array::<[u8; 4], 2>([3, 5])?, gpu.array::<i16, 1>([7])?);
        let mut sampler = Sampler::new(Filter::Linear).normalized();
        sampler.address = [AddressMode::Mirror, AddressMode::Wrap];
        image.float_texture(sampler)?;
        image.float_texture(sampler)?;
        line.texture(Sampler::new(Filter::Nearest).address(AddressMode::Border))?;
        assert_eq!(
            calls_about(&["cuArray", "cuTex"]),
            [
                "cuArray3DCreate_v2 5x3x0 of 4 in format 0x1",
                "cuArray3DCreate_v2 7x0x0 of 1 in format 0x9",
                "cuTexObjectCreate [0, 2, 1, 1, 2]",
                "cuTexObjectCreate [3, 1, 1, 0, 1]",
            ]
        );
        Ok(())
    });
}

#[test]
fn an_array_is_destroyed_only_after_its_work() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        gpu.array::<f32, 1>([8])?.surface()?;
        let _other = gpu.array::<f32, 1>([8])?;
        assert_eq!(calls_about(&["ArrayDestroy", "ObjectDestroy"]), [""; 0]);
        gpu.sync()?;
        let _third = gpu.array::<f32, 1>([8])?;
        assert_eq!(
            calls_about(&["ArrayDestroy", "ObjectDestroy"]),
            ["cuSurfObjectDestroy", "cuArrayDestroy"]
        );
        Ok(())
    });
}

#[test]
fn the_pool_gives_way_to_an_array() {
    with_stand_in("memory=20000000", || {
        let gpu = Gpu::open(0)?;
        drop(gpu.zeros::<u8>(16_000_000)?);
        gpu.array::<u8, 2>([2000, 3000])?;
        assert_fails(gpu.array::<u8, 2>([9000, 3000]), ErrorKind::OutOfMemory, &[]);
        Ok(())
    });
}

#[test]
fn each_failure_is_an_error_and_leaks_nothing() {
    with_stand_in("memory=20000000", || {
        fail_each_call(MemoryOptions::new(), |gpu| {
            let texels: Vec<_> = (0..24).map(|it| it as f32).collect();
            let mut array = gpu.upload_array(&texels, [2, 3, 4])?;
            array.texture(Sampler::new(Filter::Linear))?;
            array.surface()?;
            let mut part = gpu.zeros(4)?;
            gpu.copy_from_array(&array, [0, 1, 2], part.shaped_mut([2, 1, 2]))?;
            assert_eq!(part.to_vec()?, [6.0, 7.0, 18.0, 19.0]);
            assert_eq!(array.to_vec()?, texels);
            // A view that repeats is packed first.
            gpu.stream()?.copy_to_array(part.strided([2, 3, 4], [0, 0, 1]), &mut array, [0; 3])?;
            assert_eq!(array.to_vec()?, [6.0, 7.0, 18.0, 19.0].repeat(6));
            gpu.sync()
        })
    });
}

#[test]
fn the_tuner_saves_an_array_with_copies_of_texels() {
    with_stand_in("", || {
        let gpu = Gpu::open(0)?;
        let (mut array, new) = (gpu.upload_array(&[1u16; 24], [2, 3, 4])?, gpu.filled(24, 2)?);
        gpu.time_each(&[0, 1], |stream, _| {
            stream.copy_to_array(new.shaped([2, 3, 4]), &mut array, [0; 3])
        })?;
        // An array's handle is no address.
        assert_eq!(calls_about(&["cuMemcpyAsync", "cuMemcpyDtoD", "cuMemcpy2D"]), [""; 0]);
        Ok(())
    });
}
