//! The last stage: from typed bodies to IR. Every call is inlined, with its generic arguments filled in.
//!
//! A value is the list of its scalars. One with too many is instead the address of a copy that nothing else owns.

mod builder;
mod call;
mod closure;
mod collective;
mod constant;
mod control;
mod device;
mod drop;
mod expr;
mod function_pointer;
mod grouped;
mod host_layout;
mod interpret;
mod intrinsic;
mod kernel;
mod layout;
mod nested_for;
mod outside;
mod pattern;
mod place;
mod raw_memory;
mod reinterpret;
mod report;
#[cfg(feature = "spirv")]
mod routine;
mod runs;
mod scalar;
mod shaped;
mod shown;
mod text;
mod tiles;
mod unaligned;
mod warp_grid;
mod wide;

use std::collections::HashMap;
use std::rc::Rc;

pub use constant::Constants;
pub use drop::Edition;
pub use grouped::{Data, Packed, Slot};
pub use host_layout::Claim;
pub use kernel::{Lowered, Passing, Settings, kernel};
pub use layout::tags;
pub use report::Message;
#[cfg(feature = "spirv")]
pub use routine::routine;
pub use shown::{Record, Shape};
pub use tiles::{TileUse, Tiling};

use super::error::{Error, Pos};
use super::evidence::{Handed, Premise};
use super::infer::Bodies;
use super::names::Items;
use super::tree::{Body, LocalId, TargetId};
use super::ty::{RoutineId, Ty};
use super::types::{HUGE_TYPE, Types};
use crate::rust::ir::{End, Function, Label, Loc, Node, ObjectId, Reg, Type, Unroll, Value};
use layout::Layout;
use place::Place;

type Values = Vec<Value>;

/// Why some code gives no value.
enum Stop {
    /// Control goes elsewhere, as `Lowerer::end` says.
    Diverged,
    Failed(Error),
}

type Flow<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What rustc must confirm for some IR to be right.
#[derive(Clone, Default)]
pub struct Reliance {
    /// The user's functions and constants in it.
    pub routines: Vec<RoutineId>,
    pub premises: Vec<Premise>,
    pub handed: Vec<Handed>,
    pub editions: Vec<(Edition, Pos)>,
}

struct Lowerer<'a> {
    items: &'a Items,
    types: &'a Types,
    bodies: &'a Bodies,
    constants: &'a Constants,
    settings: Settings,
    function: Function,
    /// The open regions' nodes, outermost first.
    nodes: Vec<Node>,
    end: End,
    /// For each label, how often it is jumped to and with what.
    jumps: Vec<(usize, Vec<Type>)>,
    /// The functions being inlined, innermost last.
    frames: Vec<Frame>,
    /// How many terms have been lowered.
    work: usize,
    /// The user's code that is being lowered, or that called the library's.
    pos: Pos,
    positions: Vec<Pos>,
    locs: HashMap<Pos, Loc>,
    sites: Vec<(Pos, Message)>,
    /// The factors of the products that `fast_math` may fuse.
    products: HashMap<Reg, (Value, Value)>,
    /// The library's scratch memory, by its call site and the generic arguments there.
    shared: HashMap<(Pos, Vec<Ty>), ObjectId>,
    /// What `#[unroll]` asks of the loop that comes next.
    unroll: Unroll,
    /// How many loops are around this point.
    loops: usize,
    waiting: Vec<nested_for::Waiting>,
    tiles: tiles::State,
    drops: drop::Drops,
    pointers: function_pointer::Pointers,
    texts: text::Texts,
    tables: HashMap<Vec<u8>, ObjectId>,
    layouts: HashMap<Ty, Rc<Layout>>,
    /// Types with their associated types worked out, and traits' methods with their impls found.
    resolved: HashMap<Ty, Ty>,
    reliance: Reliance,
    /// Whether the user's code has had a raw pointer so far.
    has_raw_pointers: bool,
    raw: reinterpret::State,
}

struct Frame {
    callee: Ty,
    body: Rc<Body>,
    args: Vec<Ty>,
    locals: Vec<Option<Place>>,
    /// The drop flags of those that have some.
    flags: HashMap<LocalId, drop::Flags>,
    /// Where a `break` goes, and a `continue`.
    targets: Vec<(TargetId, Exit, Option<Label>)>,
    exit: Exit,
    is_library: bool,
    /// Whether it is the math library's, whose every rounding counts.
    is_exact: bool,
}

/// Where several paths meet with a value.
#[derive(Clone)]
struct Exit {
    label: Label,
    /// Where each puts a large one.
    into: Option<(Value, Ty)>,
}

impl<'a> Lowerer<'a> {
    fn new(bodies: &'a Bodies, constants: &'a Constants, settings: Settings, pos: Pos) -> Self {
        Self {
            items: &bodies.types.items,
            types: &bodies.types,
            bodies,
            constants,
            settings,
            function: Function { may_fuse: settings.is_fast, ..Function::default() },
            nodes: Vec::new(),
            end: End::Return,
            jumps: Vec::new(),
            frames: Vec::new(),
            work: 0,
            pos,
            positions: Vec::new(),
            locs: HashMap::new(),
            sites: Vec::new(),
            products: HashMap::new(),
            shared: HashMap::new(),
            unroll: Unroll::Auto,
            loops: 0,
            waiting: Vec::new(),
            tiles: tiles::State::default(),
            // rustc lets no constant run a `Drop`.
            drops: drop::Drops::new(
                !settings.is_constant && (settings.has_library_drop || bodies.types.has_any_drop()),
            ),
            pointers: function_pointer::Pointers::default(),
            texts: text::Texts::default(),
            tables: HashMap::new(),
            layouts: HashMap::new(),
            resolved: HashMap::new(),
            reliance: Reliance::default(),
            has_raw_pointers: false,
            raw: reinterpret::State::default(),
        }
    }

    fn frame(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    fn fail<T>(&self, message: impl AsRef<str>) -> Flow<T> {
        Err(Error::new(self.pos, message).into())
    }

    /// One of the current body's types, made concrete.
    fn ty(&mut self, ty: &Ty) -> Flow<Ty> {
        if ty.prim().is_some() {
            return Ok(ty.clone());
        }
        let frame = self.frame();
        let ty = frame.body.instantiate(ty, &frame.args);
        self.concrete(ty)
    }

    fn concrete(&mut self, ty: Ty) -> Flow<Ty> {
        if ty.is_huge() {
            return self.fail(HUGE_TYPE);
        }
        if !ty.is_abbreviated() {
            return Ok(ty);
        }
        if !self.resolved.contains_key(&ty) {
            let (concrete, premises) = self.bodies.concrete(&ty, self.pos)?;
            self.reliance.premises.extend(premises);
            self.resolved.insert(ty.clone(), concrete);
        }
        Ok(self.resolved[&ty].clone())
    }
}
