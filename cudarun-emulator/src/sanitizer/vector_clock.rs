//! A time for each thread of a launch.
//!
//! It is a trie whose copies share their nodes. So a copy costs nothing, and a join only as much as the
//! two differ, however many threads there are.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use crate::lanes::Lanes;

/// A thread's key is a list of digits below 32: those of its block, then its warp, then its lane.
#[derive(Clone, Default)]
pub(crate) struct VectorClock(Option<Rc<Node>>);

struct Node {
    /// The least time of all the threads under it.
    floor: u32,
    /// The digits that have a child, and those children in order.
    digits: Lanes,
    children: Vec<VectorClock>,
    /// The last node that a join found to have no later time. After a grid barrier, every block makes that same join.
    covered: RefCell<Weak<Node>>,
}

impl Node {
    fn new(floor: u32, digits: Lanes, children: Vec<VectorClock>) -> Self {
        Self { floor, digits, children, covered: RefCell::default() }
    }

    fn covers(&self, other: &Rc<Self>) -> bool {
        self.covered.borrow().as_ptr() == Rc::as_ptr(other)
    }

    fn child(&self, digit: usize) -> &VectorClock {
        let index = (self.digits & Lanes::first(digit)).0.count_ones() as usize;
        if self.digits.has(digit) { &self.children[index] } else { &VectorClock(None) }
    }
}

impl VectorClock {
    /// `children` are in the order of their digits.
    pub fn new(floor: u32, children: impl IntoIterator<Item = (usize, Self)>) -> Self {
        let mut node = Node::new(floor, Lanes::NONE, Vec::new());
        for (digit, child) in children.into_iter().filter(|child| !child.1.is_empty()) {
            node.digits |= Lanes::only(digit);
            node.children.push(child);
        }
        Self((floor != 0 || !node.children.is_empty()).then(|| Rc::new(node)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn time(&self, key: impl IntoIterator<Item = usize>) -> u32 {
        let mut key = key.into_iter();
        let path =
            std::iter::successors(self.0.as_ref(), |node| node.child(key.next()?).0.as_ref());
        path.map(|node| node.floor).max().unwrap_or(0)
    }

    /// The times of the threads whose keys start with `digits`, above which there must be no floor.
    pub fn under(&self, digits: impl IntoIterator<Item = usize>) -> Self {
        let down =
            |clock: Self, digit| clock.0.map_or(Self(None), |node| node.child(digit).clone());
        digits.into_iter().fold(self.clone(), down)
    }

    /// Raises each time to the other's.
    pub fn join(&mut self, other: &Self) {
        let (Some(ours), Some(theirs)) = (&self.0, &other.0) else {
            self.0 = self.0.take().or_else(|| other.0.clone());
            return;
        };
        if Rc::ptr_eq(ours, theirs) || ours.covers(theirs) {
            return;
        }
        if theirs.covers(ours) {
            return self.clone_from(other);
        }
        let (floor, digits) = (ours.floor.max(theirs.floor), ours.digits | theirs.digits);
        let join = |digit| {
            let mut child = ours.child(digit).clone();
            child.join(theirs.child(digit));
            child
        };
        let children: Vec<_> = digits.into_iter().map(join).collect();
        let is_result = |node: &Node| {
            (node.floor, node.digits) == (floor, digits)
                && std::iter::zip(&node.children, &children).all(|(a, b)| a.is(b))
        };
        // Where one side is the result, sharing its node keeps the next join short.
        if is_result(theirs) {
            theirs.covered.replace(Rc::downgrade(ours));
            *self = other.clone();
        } else if is_result(ours) {
            ours.covered.replace(Rc::downgrade(theirs));
        } else {
            self.0 = Some(Rc::new(Node::new(floor, digits, children)));
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}
