//! What the library cannot say in Rust.

use super::layout::{cell, tags};
use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Binary, Kind, Unary, Unroll, Value};

/// The most rounds that `#[unroll]` may ask for at a time.
const MAX_UNROLL: u64 = 1024;

fn flag(is_set: bool) -> Value {
    if is_set { Value::TRUE } else { Value::FALSE }
}

impl Lowerer<'_> {
    /// The library's module `intrinsics` says what each does.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        types: &[Ty],
        args: Vec<Values>,
    ) -> Flow<Values> {
        let (ty, a) = (types.first().unwrap_or(&Ty::NEVER), args.concat());
        let prim = ty.prim().unwrap_or(Prim::Bool);
        if prim.is_wide()
            && let Some(values) = self.wide_intrinsic(name, prim, &args)?
        {
            return Ok(values);
        }
        if let Some(values) = self.raw_intrinsic(name, types, &args)? {
            return Ok(values);
        }
        let by_sign =
            |signed, unsigned| if prim.is_signed() || prim.is_float() { signed } else { unsigned };
        Ok(vec![match name {
            "abs" => self.op1(Unary::Abs, a[0]),
            "min" => self.op2(by_sign(Binary::Min, Binary::UnsignedMin), a[0], a[1]),
            "max" => self.op2(by_sign(Binary::Max, Binary::UnsignedMax), a[0], a[1]),
            "mul_high" => self.op2(Binary::UnsignedMulHigh, a[0], a[1]),
            "add_saturating" => self.op2(Binary::UnsignedAddSat, a[0], a[1]),
            "bitcast" => self.op1(Unary::Bitcast(cell(types[1].prim().unwrap_or(prim)).ty()), a[0]),
            "select" => return Ok(self.select(a[0], &args[1], &args[2])),
            "is_checked" => flag(self.settings.checks_indices),
            "is_fast" => flag(self.is_fast()),
            "unchecked" => {
                self.function.has_unchecked_access = true;
                return Ok(a);
            }
            "unroll_all" | "unroll" => return self.request_unrolling(ty, &a).map(|()| Vec::new()),
            "for_body" => return self.for_body(a),
            "is_integer" => flag(ty.prim().is_some_and(|it| !it.is_float() && it != Prim::Char)),
            "cold" => {
                self.push(Kind::Cold);
                return Ok(Vec::new());
            }
            "check_axes" => return self.check_axes(ty, &args[0], &args[1]).map(|()| Vec::new()),
            "position" => self.position(ty, &args[0], &args[1])?,
            "len" => a[1],
            "needs_drop" => flag(self.needs_drop(ty)?),
            "forget" => return Ok(Vec::new()),
            "drop_in_place" => {
                return self.drop_place(&Self::pointee(a, ty), ty, None).map(|()| Vec::new());
            }
            "can_show" => flag(self.can_show(ty)?),
            _ if name.starts_with("text_") || name.starts_with("char_") => {
                return self.text_intrinsic(name, &a);
            }
            "require_device" => return Ok(Vec::new()),
            "as_bits" | "cast" | "reference" | "reference_mut" | "slice" | "slice_mut" => {
                return Ok(a);
            }
            "offset" => {
                let size = self.layout(ty)?.size;
                self.element(a[0], a[1], size)
            }
            "start" | "start_mut" => a[0],
            "read" | "assume_init" => return self.read(Place::Memory(a[0]), ty),
            "uninit" => return self.slot(ty).map(|at| vec![at]),
            "write" => return self.store(a[0], ty, &args[1]).map(|()| Vec::new()),
            "size_of" | "align_of" => {
                let (size, align) = self.host_size(ty)?;
                Value::i64(if name == "size_of" { size } else { align })
            }
            "tag" | "declared_tag" => {
                let (Con::Adt(id), tag) = (ty.con, self.tag(&Place::Memory(a[0]), ty)?) else {
                    return Ok(a);
                };
                let kept_as = tags(self.bodies, id)?.0;
                // Flipping the top bit makes an unsigned order a signed one.
                let wide = self.convert(kept_as, Prim::I64, tag);
                let flips = name == "tag" && !kept_as.is_signed();
                self.op2(Binary::Xor, wide, Value::i64(u64::from(flips) << 63))
            }
            _ => match self.tile_intrinsic(name, types, &args)? {
                Some(values) => return Ok(values),
                None => return self.device_intrinsic(name, ty, &a),
            },
        }])
    }

    /// `count` is empty for all rounds.
    fn request_unrolling(&mut self, ty: &Ty, count: &[Value]) -> Flow<()> {
        let is_integer = ty.prim().is_some_and(Prim::is_int);
        self.unroll = match *count {
            [] if *ty == Ty::NEVER => Unroll::Full,
            [Value::Const(_, rounds @ 1..=MAX_UNROLL)] if is_integer => Unroll::By(rounds as u32),
            [Value::Reg(_)] if is_integer => {
                return self.fail("the count of `#[unroll]` must be known when the kernel is compiled\nhelp: use a literal, a const generic, or a `const` of a `#[kernels]` module");
            }
            _ => {
                return self.fail(format!("the count of `#[unroll]` is an integer from 1 to {MAX_UNROLL}\nhelp: `#[unroll(1)]` keeps the loop as it is, and `#[unroll]` writes out all its rounds"));
            }
        };
        Ok(())
    }

    pub(super) fn fixed_layout(&mut self, ty: &Ty) -> Flow<std::rc::Rc<super::Layout>> {
        match self.layout(ty)? {
            layout if layout.is_fixed => Ok(layout),
            _ => self.fail(format!("a kernel cannot tell how rustc lays out `{}`\nhelp: use a `#[repr(C)]` struct of numbers and arrays", self.types.show(ty))),
        }
    }
}
