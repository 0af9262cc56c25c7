//! Reads textures, and finds places in surfaces.

use std::array::from_fn;
use std::sync::Arc;

use super::Machine;
use super::diagnostic::{Fault, Step};
use crate::image::{Footprint, Image, Sampler};
use crate::lanes::Lanes;
use crate::lock;
use crate::memory::Region;
use crate::program::image::{Boundary, ImageAccess, ImageAction};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn image(&mut self, access: &ImageAccess, lanes: Lanes) -> Step {
        let at = access.at.iter().map(|&at| self.whole(at, lanes, "a place in an array"));
        let (at, mut results) = (at.collect::<Step<Vec<_>>>()?, [[0; 32]; 4]);
        for (handle, lanes) in self.groups(access.handle, lanes, "a texture or a surface")? {
            let image = self.find_image(handle, access, lanes)?;
            let array = self.launch.heap.near(image.array).expect("an array outlives its objects");
            for lane in lanes {
                let at = from_fn(|axis| at.get(axis).map_or(0, |values| values[lane] as u32));
                let values = match (access.action, &image.sampler) {
                    (ImageAction::Locate(bytes, boundary), _) => {
                        let address = locate(&image, at, bytes, boundary, lane)?;
                        [address.unwrap_or(0), address.is_some().into(), 0, 0]
                    }
                    (action, sampler) => {
                        let sampler = sampler.expect("it was found to be a texture");
                        read(&image, &array.region, sampler, action, at).map(u64::from)
                    }
                };
                results.iter_mut().zip(values).for_each(|(result, value)| result[lane] = value);
            }
        }
        for (&to, values) in access.to.iter().zip(&results) {
            self.registers.write(to, lanes, values);
        }
        Ok(())
    }

    fn find_image(&self, handle: u64, access: &ImageAccess, lanes: Lanes) -> Step<Arc<Image>> {
        let wants_texture = !matches!(access.action, ImageAction::Locate(..));
        let kind = |is_texture| if is_texture { "texture" } else { "surface" };
        let (wanted, rank) = (kind(wants_texture), access.at.len());
        let found = lock(&self.launch.heap.images).items.get(&(handle as usize)).cloned();
        let (what, advice) = match found {
            None => (format!("{handle:#x}, which is no live object"), "Pass one as an argument"),
            Some(image) if image.sampler.is_some() != wants_texture || image.rank != rank => (
                format!("a {}-D {}", image.rank, kind(image.sampler.is_some())),
                "Declare the parameter as the kernel uses it",
            ),
            Some(_) if matches!(access.action, ImageAction::Fetch) && rank == 1 => (
                "an array's texture, from which `tex1Dfetch` reads only zeros".into(),
                "Use `tex1D`, or pass a slice",
            ),
            Some(image) => return Ok(image),
        };
        let action = format!("wants a {rank}-D {wanted}, and has {what}");
        Err(Fault::new("bad texture or surface", lanes, action, advice))
    }
}

/// `at` has the bits of the coordinates.
fn read(
    image: &Image,
    texels: &Region,
    sampler: Sampler,
    action: ImageAction,
    at: [u32; 3],
) -> [u32; 4] {
    let bytes = image.channel_bytes;
    let load = |offset: Option<usize>, channel: usize| {
        let offset = offset.filter(|_| channel < image.channels);
        offset.map_or(0, |offset| texels.load(offset + channel * bytes, bytes))
    };
    let plain = |offset, channel| image.convert(load(offset, channel), sampler.promotes);
    let around =
        |is_linear| Footprint::of(image, &Sampler { is_linear, ..sampler }, at.map(f32::from_bits));
    match action {
        ImageAction::Gather(channel) => {
            let offsets = around(true).offsets;
            [2, 3, 1, 0].map(|corner| plain(offsets[corner], channel))
        }
        ImageAction::Sample if sampler.is_linear => {
            let footprint = around(true);
            let corners = |channel| footprint.offsets.map(|offset| load(offset, channel));
            from_fn(|it| if it < image.channels { image.blend(&footprint, corners(it)) } else { 0 })
        }
        ImageAction::Sample => {
            let offset = around(false).offsets[0];
            from_fn(|channel| plain(offset, channel))
        }
        _ => {
            let index @ [x, y, z] = at.map(|index| index as usize);
            let is_inside = index.iter().zip(image.sizes).all(|(&index, size)| index < size);
            let offset = is_inside.then(|| image.row(y, z) + x * image.channels * bytes);
            from_fn(|channel| plain(offset, channel))
        }
    }
}

/// The address of so many bytes, unless the access is dropped. x counts bytes.
fn locate(
    image: &Image,
    at: [u32; 3],
    bytes: usize,
    boundary: Boundary,
    lane: usize,
) -> Step<Option<u64>> {
    let [_, height, depth] = image.sizes.map(|size| size as i64);
    let last = [image.row_bytes() as i64 - bytes as i64, height - 1, depth - 1];
    let at = at.map(|index| i64::from(index as i32));
    let nearest: [i64; 3] = from_fn(|axis| at[axis].min(last[axis]).max(0));
    if last[0] >= 0 && (nearest == at || boundary == Boundary::Clamp) {
        let [x, y, z] = nearest.map(|index| index as usize);
        return Ok(Some(image.array + (image.row(y, z) + x) as u64));
    } else if boundary == Boundary::Zero {
        return Ok(None);
    }
    let ([x, y, z], row) = (at, image.row_bytes());
    let action = format!(
        "reaches for {bytes} bytes at byte {x} of row {y} of layer {z}, in a surface with {depth} × {height} \
         rows of {row} bytes"
    );
    let advice = "Check the index, and count x in bytes";
    Err(Fault::new("access outside a surface", Lanes::only(lane), action, advice))
}
