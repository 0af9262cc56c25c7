//! The objects behind one kind of id.

use std::sync::{Arc, Mutex};

use crate::lock;

pub(super) struct Table<T>(Mutex<Slots<T>>);

struct Slots<T> {
    all: Vec<Option<Arc<T>>>,
    vacant: Vec<usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Mutex::new(Slots { all: Vec::new(), vacant: Vec::new() }))
    }
}

impl<T> Table<T> {
    pub fn add(&self, value: T) -> usize {
        let mut slots = lock(&self.0);
        let id = slots.vacant.pop().unwrap_or_else(|| {
            slots.all.push(None);
            slots.all.len() - 1
        });
        slots.all[id] = Some(Arc::new(value));
        id
    }

    pub fn get(&self, id: usize) -> Arc<T> {
        lock(&self.0).all[id].clone().expect("the layer above passes only live ids")
    }

    pub fn remove(&self, id: usize) -> Arc<T> {
        let mut slots = lock(&self.0);
        slots.vacant.push(id);
        slots.all[id].take().expect("the layer above passes only live ids")
    }
}
