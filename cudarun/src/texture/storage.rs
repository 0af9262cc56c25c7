//! An array on its device, and the objects that have been made of it.

use std::sync::{Arc, Mutex};

use crate::backend::{ArrayId, ArrayLayout, Attribute, Images, Sampling};
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::memory::Context;
use crate::ordering::Device;

/// The largest size along x, y and z, for each rank. A texture's limits are no lower.
const LIMITS: [&[Attribute]; 3] = [
    &[Attribute::MAXIMUM_SURFACE1D_WIDTH],
    &[Attribute::MAXIMUM_SURFACE2D_WIDTH, Attribute::MAXIMUM_SURFACE2D_HEIGHT],
    &[
        Attribute::MAXIMUM_SURFACE3D_WIDTH,
        Attribute::MAXIMUM_SURFACE3D_HEIGHT,
        Attribute::MAXIMUM_SURFACE3D_DEPTH,
    ],
];

/// It is dropped only once no work uses it.
pub(super) struct Storage {
    device: Arc<Device>,
    /// Its allocation shares this, for the code that knows nothing of textures.
    pub array: Arc<(ArrayId, ArrayLayout)>,
    /// They last as long as the array, so a graph that holds that holds them. There are few samplers to choose from.
    objects: Mutex<Vec<(Option<Sampling>, u64)>>,
}

fn call<T>(device: &Device, call: impl FnOnce(&dyn Images) -> Result<T>) -> Result<T> {
    let lacking = || {
        Error::new(ErrorKind::Unsupported, format!("{device} has no textures; use a shaped buffer"))
    };
    device.call(|backend| call(backend.images().ok_or_else(lacking)?))
}

impl Storage {
    pub fn new(context: &Context, layout: ArrayLayout) -> Result<Self> {
        let device = &context.device;
        // A device with no textures has no limits to ask for.
        call(device, |_| Ok(()))?;
        for (axis, &limit) in LIMITS[layout.rank - 1].iter().enumerate() {
            let (size, most) =
                (layout.sizes[axis], device.call(|it| it.attribute(limit))? as usize);
            if !(1..=most).contains(&size) {
                let (rank, axis) = (layout.rank, layout.rank - 1 - axis);
                return Err(Error::invalid(format!(
                    "axis {axis} of a {rank}-D array has 1 to {most} texels on {device}, and this one has \
                     {size}; use a shaped buffer for such a size"
                )));
            }
        }
        let create = || call(device, |images| images.create_array(&layout));
        // An array is not from the pool, which may be holding what it needs.
        let id = match create() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                context.trim(0).and_then(|()| create())
            }
            created => created,
        }?;
        Ok(Self {
            device: device.clone(),
            array: Arc::new((id, layout)),
            objects: Mutex::default(),
        })
    }

    /// As the back end's calls take it.
    pub fn raw(&self) -> (ArrayId, &ArrayLayout) {
        (self.array.0, &self.array.1)
    }

    /// The handle of a texture, or of the surface.
    pub fn object(&self, sampling: Option<Sampling>) -> Result<u64> {
        let mut objects = lock(&self.objects);
        if let Some(&(_, handle)) = objects.iter().find(|object| object.0 == sampling) {
            return Ok(handle);
        }
        let handle = call(&self.device, |it| it.create_object(self.raw(), sampling))?;
        objects.push((sampling, handle));
        Ok(handle)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // These fail only when the device is gone.
        for &(sampling, handle) in &*lock(&self.objects) {
            let _ = call(&self.device, |images| images.destroy_object(handle, sampling));
        }
        let _ = call(&self.device, |images| images.destroy_array(self.array.0));
    }
}
