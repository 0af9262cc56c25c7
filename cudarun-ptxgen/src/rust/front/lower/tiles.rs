//! What the library's `tile` cannot say in Rust. `intrinsics/tiles.rs` there tells what each function does.

use cudarun_ptx::tiles::{Form, MEMORY_ALIGNMENT};

use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::error::{Error, Pos};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Binary, Call, Cell, Intrinsic, Kind, Op, Reg, Type, Unary, Unroll, Value};

/// How a kernel's tiles are to be lowered.
#[derive(Clone, Copy, PartialEq)]
pub struct Tiling {
    pub form: Form,
    pub has_maps: bool,
    pub block: Option<[u32; 3]>,
    /// Whether a warp's part of a tile may be about square, so that it reads the fewest factors. Else it has whole rows.
    pub may_split_rows: bool,
}

impl Tiling {
    /// For code that has no block.
    pub const NONE: Self =
        Self { form: Form::Plain, has_maps: false, block: None, may_split_rows: false };
}

/// What the lowering has found out about a kernel's tiles.
#[derive(Clone, Copy, Default)]
pub struct TileUse {
    pub has_tiles: bool,
    /// Whether it reduces rows, or has a product's left side in registers.
    pub wants_whole_rows: bool,
    pub has_warpgroup_products: bool,
}

#[derive(Default)]
pub(super) struct State {
    pub found: TileUse,
    /// Where the user has asked for dynamic shared memory.
    pub dynamic_shared: Option<Pos>,
    /// The warp's number, which is defined at the kernel's start.
    warp: Option<Value>,
    /// The address of the thread's flag, which is cleared there.
    flag: Option<Value>,
    hooks: Vec<Callable>,
}

type Callable = (Ty, Place);

impl Lowerer<'_> {
    pub(super) fn tile_intrinsic(
        &mut self,
        name: &str,
        types: &[Ty],
        args: &[Values],
    ) -> Flow<Option<Values>> {
        let (tiling, ty) = (self.settings.tiling, types.first().unwrap_or(&Ty::NEVER));
        let flag = |is_set: bool| vec![Value::new(Type::Bool, is_set.into())];
        Ok(Some(match name {
            "has_warp_products" => flag(tiling.form >= Form::Mma),
            "has_warpgroup_products" => flag(tiling.form == Form::Wgmma),
            "has_tensor_maps" => flag(tiling.has_maps),
            "block_size" => {
                vec![Value::i32(self.tile_block()?[self.constant_word(args[0][0])? as usize])]
            }
            "warp_number" => {
                vec![
                    *self
                        .tiles
                        .warp
                        .get_or_insert_with(|| Value::Reg(self.function.new_reg(Type::I32))),
                ]
            }
            "kernel_flag" => {
                let at = self.tiles.flag.map_or_else(|| self.slot(&Ty::BOOL), Ok)?;
                vec![*self.tiles.flag.insert(at)]
            }
            "warp_grid" => self.warp_grid(types)?.map(|count| Value::i32(count as u32)).to_vec(),
            "keep_rows_whole" => {
                self.tiles.found.wants_whole_rows = true;
                Vec::new()
            }
            "refuse_unless" if args[0][0] == Value::TRUE => Vec::new(),
            "refuse_unless" => {
                let text = self.constant_word(args[1][0])? as usize;
                return self.fail(&*self.constants.texts.borrow()[text]);
            }
            "keep_loop" => {
                self.unroll = Unroll::NEVER;
                Vec::new()
            }
            "repeat" => {
                let count = self.constant_word(args[0][0])?;
                self.call_each(count, ty, &args[1])?;
                Vec::new()
            }
            "generate" => {
                let count = self.register_count(&types[1..3])?;
                let elements = self.call_each(count as u32, &types[3], &args[0])?;
                self.small_layout(ty)?;
                elements.concat()
            }
            "pick" => {
                let (index, len) = (self.constant_word(args[1][0])?, self.layout(ty)?.scalars);
                args[0][(u64::from(index) * len) as usize..][..len as usize].to_vec()
            }
            "room" => vec![self.room(ty, self.constant_word(args[0][0])?)?],
            "get_at" => self.at_index(ty, args).and_then(|at| self.read(Place::Memory(at), ty))?,
            "set_at" => {
                let at = self.at_index(ty, args)?;
                self.store(at, ty, &args[2]).map(|()| Vec::new())?
            }
            "address_of" => args[0].clone(),
            "load_run" => {
                vec![self.load_run(ty, args[0][0], self.constant_word(args[1][0])?, args[2][0])?]
            }
            "store_run" => {
                let values =
                    self.call_each(self.constant_word(args[1][0])?, &types[1], &args[3])?;
                self.store_run(ty, args[0][0], &values.concat(), args[2][0]).map(|()| Vec::new())?
            }
            "word_of" => vec![self.word_of(ty, args[0][0], self.constant_word(args[1][0])?)?],
            "published_size" => vec![Value::i32(self.published_size(ty)? as u32)],
            "tile_memory" => {
                let start = self.dynamic_shared_object(MEMORY_ALIGNMENT.into());
                let offset = self.op1(Unary::ZeroExtend, args[0][0]);
                vec![self.op(Op::Offset(start, offset))]
            }
            "with_hook" => {
                let (hook, body) =
                    (self.callable(ty, &args[0])?, self.callable(&types[1], &args[1])?);
                self.tiles.hooks.push(hook);
                let outcome = self.call_place(body.0, body.1, Vec::new());
                self.tiles.hooks.pop();
                outcome?
            }
            "run_hook" => match self.tiles.hooks.pop() {
                Some(hook) => {
                    let outcome = self.call_place(hook.0.clone(), hook.1.clone(), args.to_vec());
                    self.tiles.hooks.push(hook);
                    outcome?
                }
                None => Vec::new(),
            },
            "warpgroup_product" => self.group_product(types, args).map(|()| Vec::new())?,
            _ => return Ok(None),
        }))
    }

    pub(super) fn constant_word(&self, value: Value) -> Flow<u32> {
        let bits =
            value.bits().ok_or_else(|| Error::ill_typed(self.pos, "a tile's count is no constant"));
        Ok(bits? as u32)
    }

    /// A closure that may be called many times. One that changes what it owns needs memory for that.
    fn callable(&mut self, ty: &Ty, values: &[Value]) -> Flow<Callable> {
        let is_changed = matches!(ty.con, Con::Closure(..)) && !self.is_stateless(ty)?;
        Ok((ty.clone(), self.hold(ty, values.to_vec(), is_changed)?))
    }

    /// What a closure gives for each number below `count`.
    fn call_each(&mut self, count: u32, ty: &Ty, closure: &[Value]) -> Flow<Vec<Values>> {
        let (ty, place) = self.callable(ty, closure)?;
        (0..count)
            .map(|index| self.call_place(ty.clone(), place.clone(), vec![vec![Value::i32(index)]]))
            .collect()
    }

    fn at_index(&mut self, ty: &Ty, args: &[Values]) -> Flow<Value> {
        let (size, index) = (self.layout(ty)?.size, self.op1(Unary::ZeroExtend, args[1][0]));
        Ok(self.element(args[0][0], index, size))
    }

    pub(super) fn room(&mut self, ty: &Ty, count: u32) -> Flow<Value> {
        self.slot(&Ty::new(
            Con::Array,
            vec![ty.clone(), Ty::new(Con::Value(count.into()), Vec::new())],
        ))
    }

    fn group_product(&mut self, types: &[Ty], args: &[Values]) -> Flow<()> {
        let [sums, format, steps, sides, left, right] = args else { return Ok(()) };
        let (count, steps) = (self.constant_word(sums[1])?, self.constant_word(steps[0])?);
        let mut operands = Vec::new();
        for &value in format.iter().chain(sides) {
            operands.push(Value::i32(self.constant_word(value)?));
        }
        let words = if sides[0].bits() == Some(0) { 4 } else { 1 };
        let lefts = self.call_each(steps * words, &types[1], left)?.concat();
        let rights = self.call_each(steps, &types[2], right)?;
        for (left, right) in lefts.chunks(words as usize).zip(rights) {
            operands.extend(left.iter().chain(&right));
        }
        let cell: Cell = self.layout(&types[0])?.cells[0].1;
        let places: Vec<_> =
            (0..count).map(|index| self.offset(sums[0], 4 * u64::from(index))).collect();
        for &at in &places {
            operands.push(self.define(cell.ty(), |to| Kind::Load { to, cell, at }));
        }
        let results: Vec<_> = places.iter().map(|_| self.function.new_reg(cell.ty())).collect();
        let intrinsic = Intrinsic::WarpgroupProduct;
        self.tiles.found.has_warpgroup_products = true;
        self.push(Kind::Call(Call { intrinsic, results: results.clone(), operands }));
        for (at, result) in places.into_iter().zip(results) {
            self.push(Kind::Store { cell, at, value: Value::Reg(result) });
        }
        Ok(())
    }

    /// What only the whole kernel shows. All threads run its start, so what all of it uses is defined there.
    pub(super) fn finish_tiles(&mut self) -> Flow<()> {
        if let Some(pos) = self.tiles.dynamic_shared.filter(|_| self.tiles.found.has_tiles) {
            let why = "a kernel's tiles take all of its dynamic shared memory\nhelp: use `shared`, or a `tile::Shared`";
            return Err(Error::new(pos, why).into());
        }
        let body = std::mem::take(&mut self.nodes);
        if let Some(at) = self.tiles.flag {
            self.push(Kind::Store { cell: Cell::Bool, at, value: Value::FALSE });
        }
        if let Some(Value::Reg(warp)) = self.tiles.warp {
            self.define_warp(warp)?;
        }
        self.nodes.extend(body);
        Ok(())
    }

    fn define_warp(&mut self, warp: Reg) -> Flow<()> {
        let (block, mut rank) = (self.tile_block()?, Value::i32(0));
        for axis in (0..3).rev().filter(|&axis| block[axis] > 1) {
            let index = self.call_row("thread_idx", None, &[Value::i32(axis as u32)])?[0];
            let before = self.op2(Binary::Mul, rank, Value::i32(block[axis]));
            rank = self.op2(Binary::Add, before, index);
        }
        let own = self.op2(Binary::UnsignedShr, rank, Value::i32(5));
        let operands = vec![own, Value::i32(0), Value::i32(31), Value::i32(u32::MAX)];
        self.push(Kind::Call(Call {
            intrinsic: Intrinsic::ShuffleLane,
            results: vec![warp],
            operands,
        }));
        Ok(())
    }
}
