//! Arrays, each of which is a block of `State::memory`, and their texture and surface objects.

use crate::exports;
use crate::state::{INVALID_HANDLE, INVALID_VALUE, State, require};

const ARRAY_MEMORY: usize = 3;

impl State {
    /// One side of a `CUDA_MEMCPY3D`, as its first address, its pitch and the rows of a layer.
    pub fn copy_side(&self, side: &[usize]) -> Result<[usize; 3], u32> {
        let [x, y, z, _, kind, _, address, array, _, pitch, rows] = *side else { unreachable!() };
        if kind as u32 as usize != ARRAY_MEMORY {
            return Ok([address, pitch, rows]);
        }
        let &[pitch, rows] = self.arrays.get(&array).ok_or(INVALID_HANDLE)?;
        Ok([array + (z * rows + y) * pitch + x, pitch, rows])
    }

    fn new_object(&mut self, [kind, array]: [usize; 2]) -> Result<u64, u32> {
        require(kind as u32 == 0 && self.arrays.contains_key(&array))?;
        let handle = (1..).find(|handle| !self.array_objects.contains(handle)).unwrap();
        self.array_objects.insert(handle);
        Ok(handle)
    }
}

exports! {
    in_context fn cuArray3DCreate_v2(state, array: *mut usize, description: *const [u32; 9]) {
        let [width, _, height, _, depth, _, format, channels, _] = (*description).map(|it| it as usize);
        state.note(format_args!("{width}x{height}x{depth} of {channels} in format {format:#x}"));
        let channel_bytes = match format {
            0x01 | 0x08 => 1,
            0x02 | 0x09 | 0x10 => 2,
            0x03 | 0x0a | 0x20 => 4,
            _ => return Err(INVALID_VALUE),
        };
        let (pitch, rows) = (width * channels * channel_bytes, height.max(1));
        *array = state.allocate(pitch * rows * depth.max(1))? as usize;
        state.arrays.insert(*array, [pitch, rows]);
    }
    in_context fn cuArrayDestroy(state, array: usize) {
        state.arrays.remove(&array).ok_or(INVALID_HANDLE)?;
        state.memory.remove(&(array as u64));
    }
    in_context fn cuTexObjectCreate(state, handle: *mut u64, resource: *const [usize; 2], sampler: *const [u32; 5], view: usize) {
        state.note(format_args!("{:?}", *sampler));
        *handle = state.new_object(*resource)?;
    }
    in_context fn cuSurfObjectCreate(state, handle: *mut u64, resource: *const [usize; 2]) {
        *handle = state.new_object(*resource)?;
    }
    in_context fn cuTexObjectDestroy(state, handle: u64) { require(state.array_objects.remove(&handle))?; }
    in_context fn cuSurfObjectDestroy(state, handle: u64) { require(state.array_objects.remove(&handle))?; }
}
