//! How often a launch ran each line of its PTX.

use std::collections::HashMap;

use crate::Shape;
use crate::machine::Launch;

/// What one launch ran.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The kernel's `.entry`.
    pub symbol: String,
    /// The texts that its module was linked from. Their lines are counted as one text's.
    pub texts: Vec<String>,
    /// The launch's configuration.
    pub shape: Shape,
    /// How often a thread came to each line that has an instruction, even one whose guard was false.
    pub lines: HashMap<u32, u64>,
}

impl Profile {
    /// `visits` has those of each of the module's decoded instructions.
    pub(crate) fn new(launch: &Launch, visits: &[u64]) -> Self {
        let module = &launch.kernel.module;
        let mut lines = HashMap::new();
        for (place, &visits) in module.code.places.iter().zip(visits) {
            let most: &mut u64 = lines.entry(place.ptx_line).or_default();
            *most = visits.max(*most);
        }
        let symbol = launch.kernel.entry().name.clone();
        Self { symbol, texts: module.texts.clone(), shape: launch.shape, lines }
    }
}
