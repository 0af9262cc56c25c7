mod bounds;
pub(crate) mod classes;
pub(crate) mod control_flow;
mod deref;
mod operators;
mod range;

pub use bounds::{Bound, RangeBounds};
pub use control_flow::ControlFlow;
pub use deref::{Deref, DerefMut};
pub use operators::*;
pub use range::*;

/// Of the library's types, only a `RefCell`'s borrows have it. The compiler knows how to drop an array's iterator.
pub trait Drop {
    fn drop(&mut self);
}

// The compiler knows which types have these three, and how to call each.

pub trait FnOnce<Args> {
    type Output;
}

pub trait FnMut<Args>: FnOnce<Args> {}

pub trait Fn<Args>: FnMut<Args> {}

pub trait Index<Idx> {
    type Output: ?Sized;
    fn index(&self, index: Idx) -> &Self::Output;
}

pub trait IndexMut<Idx>: Index<Idx> {
    fn index_mut(&mut self, index: Idx) -> &mut Self::Output;
}
