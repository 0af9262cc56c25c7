//! The bytes of an `IpcHandle`, written as its documentation describes them.

fn fnv1a(bytes: &[u8]) -> u64 {
    let all = bytes.iter().copied().chain((bytes.len() as u64).to_le_bytes());
    all.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}

/// `words` are the version, kind, element size, length, slot and nonce. Each of the driver's handles repeats a number.
pub fn bytes(words: [u64; 6], name: u64, directory: u64) -> Vec<u8> {
    let words = words.into_iter().chain([name; 8]).chain([directory; 8]);
    let mut bytes = b"cudarun\0".to_vec();
    bytes.extend(words.flat_map(u64::to_le_bytes));
    bytes.extend(fnv1a(&bytes).to_le_bytes());
    bytes
}

/// What its slot of the directory holds.
pub fn seal(handle: &[u8]) -> u64 {
    fnv1a(handle) | 1
}
