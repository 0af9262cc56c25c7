//! A `#[kernels]` module for another crate to use.

pub use inner::*;

#[cudarun::kernels]
pub mod inner {
    pub const LINE_OF_ASSERT: u32 = line!() + 3;

    pub fn answer(room: &[f32]) -> u32 {
        assert!(room.len() > 1, "too short");
        if cfg!(test) { 0 } else { 42 }
    }

    /// Adds the answer to its argument.
    #[macro_export]
    macro_rules! answer_to {
        ($e:expr) => {
            $e + $crate::exported::answer(&[0.0; 2])
        };
    }
}
