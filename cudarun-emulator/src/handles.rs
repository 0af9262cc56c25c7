//! The numbers by which a caller names a device's objects.

use std::collections::HashMap;
use std::sync::Arc;

/// Names a stream, an event, a module, a kernel or a graph. It is never used again for another.
pub type Handle = usize;

pub(crate) struct Handles<T> {
    pub items: HashMap<Handle, Arc<T>>,
    issued: usize,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { items: HashMap::new(), issued: 0 }
    }
}

impl<T> Handles<T> {
    pub fn add(&mut self, item: T) -> Handle {
        self.issued += 1;
        self.items.insert(self.issued, Arc::new(item));
        self.issued
    }
}
