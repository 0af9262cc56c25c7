use crate::exports;
use crate::state::{INVALID_VALUE, OUT_OF_MEMORY, State, require, setting};

impl State {
    pub fn free_bytes(&self) -> usize {
        setting("memory") - self.memory.values().map(Vec::len).sum::<usize>()
    }

    pub fn allocate(&mut self, bytes: usize) -> Result<u64, u32> {
        if bytes == 0 || bytes > self.free_bytes() {
            return Err(if bytes == 0 { INVALID_VALUE } else { OUT_OF_MEMORY });
        }
        Ok(self.new_block(bytes))
    }

    pub fn new_block(&mut self, bytes: usize) -> u64 {
        let address = (1..)
            .map(|slot| slot << 40)
            .find(|address| !self.memory.contains_key(address))
            .unwrap();
        self.memory.insert(address, vec![0xAA; bytes]);
        address
    }

    pub fn bytes(&mut self, address: u64, len: usize) -> Result<&mut [u8], u32> {
        let mapping = self.mapped.range(..=address).next_back();
        if mapping.is_some_and(|(start, size)| address + len as u64 <= start + *size as u64) {
            // SAFETY: the bytes are mapped, so they are alive, and the caller leaves them to the device.
            return Ok(unsafe { std::slice::from_raw_parts_mut(address as *mut u8, len) });
        }
        let (start, block) = self.memory.range_mut(..=address).next_back().ok_or(INVALID_VALUE)?;
        let offset = (address - start) as usize;
        block.get_mut(offset..offset + len).ok_or(INVALID_VALUE)
    }

    /// The driver makes the host wait for such a copy.
    fn note_host_to_host(&mut self, from: u64, to: u64) {
        let is_mapped =
            |at: u64| self.mapped.range(..=at).any(|(start, size)| at < start + *size as u64);
        if is_mapped(from) && is_mapped(to) {
            self.note("(blocks)");
        }
    }

    /// Each side is an address and a pitch.
    fn copy_rows(
        &mut self,
        from: [usize; 2],
        to: [usize; 2],
        width: usize,
        height: usize,
    ) -> Result<(), u32> {
        if from[1].min(to[1]) < width {
            self.note("(refused)");
            return Err(INVALID_VALUE);
        }
        for row in 0..height {
            let bytes = self.bytes((from[0] + row * from[1]) as u64, width)?.to_vec();
            self.bytes((to[0] + row * to[1]) as u64, width)?.copy_from_slice(&bytes);
        }
        Ok(())
    }

    fn set(&mut self, stream: usize, to: u64, word: &[u8], count: usize) -> Result<(), u32> {
        if self.queue_or_capture(stream)? {
            self.bytes(to, word.len() * count)?.copy_from_slice(&word.repeat(count));
        }
        Ok(())
    }
}

exports! {
    in_context fn cuMemGetInfo_v2(state, free: *mut usize, total: *mut usize) {
        (*free, *total) = (state.free_bytes(), setting("memory"));
    }
    in_context fn cuMemAlloc_v2(state, address: *mut u64, bytes: usize) { *address = state.allocate(bytes)?; }
    in_context fn cuMemFree_v2(state, address: u64) {
        if state.memory.remove(&address).is_none() {
            state.unmap_and_free(address)?;
        }
    }
    in_context fn cuMemAllocAsync(state, address: *mut u64, bytes: usize, stream: usize) {
        state.queue_on(stream)?;
        *address = state.allocate(bytes)?;
    }
    in_context fn cuMemFreeAsync(state, address: u64, stream: usize) {
        state.queue_on(stream)?;
        state.freeing.push((stream, address));
    }
    in_context fn cuMemcpyHtoDAsync_v2(state, to: u64, from: *const u8, len: usize, stream: usize) {
        state.queue_on(stream)?;
        from.copy_to(state.bytes(to, len)?.as_mut_ptr(), len);
    }
    in_context fn cuMemcpyDtoHAsync_v2(state, to: *mut u8, from: u64, len: usize, stream: usize) {
        state.queue_on(stream)?;
        to.copy_from(state.bytes(from, len)?.as_ptr(), len);
    }
    in_context fn cuMemcpyAsync(state, to: u64, from: u64, len: usize, stream: usize) {
        let bytes = state.bytes(from, len)?.to_vec();
        state.set(stream, to, &bytes, 1)?;
        state.note_host_to_host(from, to);
    }
    in_context fn cuMemcpyPeerAsync(state, to: u64, target: usize, from: u64, source: usize, len: usize, stream: usize) {
        state.queue_on(stream)?;
        state.note(format_args!("{source:#x} to {target:#x}"));
        let bytes = state.bytes(from, len)?.to_vec();
        state.bytes(to, len)?.copy_from_slice(&bytes);
    }
    in_context fn cuMemcpy2DAsync_v2(state, copy: *const [usize; 16], stream: usize) {
        let [.., from, _, from_pitch, _, _, _, _, to, _, to_pitch, width, height] = *copy;
        let rows = if state.queue_or_capture(stream)? { height } else { 0 };
        state.copy_rows([from, from_pitch], [to, to_pitch], width, rows)?;
        state.note_host_to_host(from as u64, to as u64);
    }
    in_context fn cuMemcpy3DAsync_v2(state, copy: *const [usize; 25], stream: usize) {
        let [.., width, height, depth] = *copy;
        let copy = &*copy;
        let [from, from_pitch, from_rows] = state.copy_side(&copy[..11])?;
        let [to, to_pitch, to_rows] = state.copy_side(&copy[11..22])?;
        require(from_rows.min(to_rows) >= height).inspect_err(|_| state.note("(refused)"))?;
        for layer in 0..if state.queue_or_capture(stream)? { depth } else { 0 } {
            let side = |first, pitch, rows| [first + layer * rows * pitch, pitch];
            state.copy_rows(side(from, from_pitch, from_rows), side(to, to_pitch, to_rows), width, height)?;
        }
        state.note_host_to_host(from as u64, to as u64);
    }
    in_context fn cuMemsetD8Async(state, to: u64, value: u8, count: usize, stream: usize) {
        state.set(stream, to, &[value], count)?;
    }
    in_context fn cuMemsetD16Async(state, to: u64, value: u16, count: usize, stream: usize) {
        state.set(stream, to, &value.to_ne_bytes(), count)?;
    }
    in_context fn cuMemsetD32Async(state, to: u64, value: u32, count: usize, stream: usize) {
        state.set(stream, to, &value.to_ne_bytes(), count)?;
    }
}
