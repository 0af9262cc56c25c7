//! `Drop`: who owns each value, and where that ends.
//!
//! Each variable or temporary whose type needs dropping is in memory, with a *drop flag* for each part that can be moved
//! out on its own. It is listed in a *scope*, and any way out of the scope drops the parts whose flags are set. The
//! passes fold the flags, apart from those of a conditional move. A panic ends the thread, and drops nothing.
//!
//! | File | Knows |
//! |---|---|
//! | `glue` | which types need dropping, and how each is dropped |
//! | `scopes` | where scopes start and end |
//! | `moves` | which flags a place has, and what a move, a pattern or an assignment does to them |
//! | `extension` | which temporaries of a `let` live as long as its variables |
//! | `library` | which of the library's functions drop just as `core`'s do |
//!
//! None of this runs unless the user's code has an impl of `Drop`, or the kernel borrows a `RefCell`.

mod extension;
mod glue;
mod library;
mod moves;
mod scopes;

use std::collections::HashMap;
use std::rc::Rc;

pub use moves::Flags;
pub use scopes::{Edition, Holds};

use crate::rust::front::tree::Term;
use crate::rust::front::ty::Ty;
use crate::rust::ir::Label;

#[derive(Default)]
pub struct Drops {
    /// Whether any type has a `Drop` to run.
    is_active: bool,
    glue: HashMap<Ty, Option<Rc<glue::Glue>>>,
    /// Those of all the frames, innermost last.
    pub scopes: Vec<scopes::Scope>,
    /// How many scopes are open where each label leads.
    depths: HashMap<Label, usize>,
    /// The latest temporary that each term has filled.
    temporaries: HashMap<*const Term, moves::FirstFlag>,
    /// The temporaries that a `let` has made room for, and that are still to be filled.
    extended: Vec<(*const Term, scopes::Owner)>,
    /// Whether the term being lowered is the last thing in a scope of temporaries, in every edition.
    is_last: bool,
    /// How many variables and temporaries there have been.
    pub owners: usize,
}

impl Drops {
    pub fn new(is_active: bool) -> Self {
        Self { is_active, ..Self::default() }
    }
}
