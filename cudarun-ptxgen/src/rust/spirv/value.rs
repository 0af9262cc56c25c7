//! Scalars in a shader, with operators that write their instructions.

use std::ops;

use spirv::{GlslStd450Op as Glsl, Op as Code};

use super::assembler::{Assembler, GLSL, Id};
use crate::rust::ir::Type;

/// Its type is never `Ptr`. Its operators are those of unsigned integers, or of booleans.
#[derive(Clone, Copy)]
pub struct Val<'a> {
    pub out: &'a Assembler,
    pub id: Id,
    pub ty: Type,
}

/// A variable of a function. The driver keeps it in a register.
#[derive(Clone, Copy)]
pub struct Variable<'a>(Val<'a>);

/// A value, or a number that takes the other operand's type.
pub trait Operand<'a>: Copy {
    fn beside(self, other: Val<'a>) -> Val<'a>;
}

impl<'a> Operand<'a> for Val<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for u32 {
    fn beside(self, other: Val<'a>) -> Val<'a> {
        other.out.constant(other.ty, self.into())
    }
}

impl Assembler {
    pub fn val(&self, id: Id, ty: Type) -> Val<'_> {
        Val { out: self, id, ty }
    }

    pub fn constant(&self, ty: Type, bits: u64) -> Val<'_> {
        let words = [bits as u32, (bits >> 32) as u32];
        let (code, words) = match ty {
            Type::Bool if bits == 0 => (Code::ConstantFalse, &[][..]),
            Type::Bool => (Code::ConstantTrue, &[][..]),
            _ => (Code::Constant, &words[..ty.bits() as usize / 32]),
        };
        self.val(self.intern(code, Some(self.ty(ty)), words), ty)
    }

    pub fn word(&self, bits: u32) -> Val<'_> {
        self.constant(Type::I32, bits.into())
    }

    pub fn long(&self, bits: u64) -> Val<'_> {
        self.constant(Type::I64, bits)
    }

    pub fn op(&self, code: Code, ty: Type, operands: &[Id]) -> Val<'_> {
        self.val(self.compute(code, self.ty(ty), operands), ty)
    }

    /// The result has the first operand's type.
    pub fn glsl(&self, code: Glsl, operands: &[Val<'_>]) -> Val<'_> {
        let ids = [GLSL, code as u32].into_iter().chain(operands.iter().map(|it| it.id));
        self.op(Code::ExtInst, operands[0].ty, &ids.collect::<Vec<_>>())
    }

    /// A word of a vector.
    pub fn component(&self, vector: Id, index: u32) -> Val<'_> {
        self.op(Code::CompositeExtract, Type::I32, &[vector, index])
    }

    pub fn variable(&self, ty: Type) -> Variable<'_> {
        Variable(self.val(self.local(self.ty(ty)), ty))
    }

    fn branch(&self, body: impl FnOnce()) {
        self.nest(|| {
            body();
            0
        });
    }

    /// Writes an `if` with an `else`. Either side may end its block.
    pub fn either(&self, condition: Val<'_>, yes: impl FnOnce(), no: impl FnOnce()) {
        let [first, second, merge] = [(); 3].map(|()| self.id());
        self.put(Code::SelectionMerge, &[merge, 0]);
        self.close(Code::BranchConditional, &[condition.id, first, second]);
        self.open(first);
        self.branch(yes);
        let goes_on = self.is_open();
        self.close(Code::Branch, &[merge]);
        self.open(second);
        self.branch(no);
        let goes_on = goes_on || self.is_open();
        self.close(Code::Branch, &[merge]);
        self.open(merge);
        if !goes_on {
            self.close(Code::Unreachable, &[]);
        }
    }

    pub fn when(&self, condition: Val<'_>, body: impl FnOnce()) {
        let [first, merge] = [(); 2].map(|()| self.id());
        self.put(Code::SelectionMerge, &[merge, 0]);
        self.close(Code::BranchConditional, &[condition.id, first, merge]);
        self.open(first);
        self.branch(body);
        self.close(Code::Branch, &[merge]);
        self.open(merge);
    }

    /// The values of one side or the other, which have the same types.
    pub fn choose<'a>(
        &'a self,
        condition: Val<'a>,
        yes: impl FnOnce() -> Vec<Val<'a>>,
        no: impl FnOnce() -> Vec<Val<'a>>,
    ) -> Vec<Val<'a>> {
        let variables = std::cell::OnceCell::new();
        let keep = |values: Vec<Val<'a>>| {
            let new = || values.iter().map(|it| self.variable(it.ty)).collect::<Vec<_>>();
            variables.get_or_init(new).iter().zip(&values).for_each(|(to, &it)| to.set(it));
        };
        self.either(condition, || keep(yes()), || keep(no()));
        variables.into_inner().into_iter().flatten().map(Variable::get).collect()
    }
}

impl<'a> Variable<'a> {
    pub fn get(self) -> Val<'a> {
        self.0.unary(Code::Load, self.0.ty)
    }

    pub fn set(self, value: impl Operand<'a>) {
        self.0.out.put(Code::Store, &[self.0.id, value.beside(self.0).id]);
        self.0.out.stored.borrow_mut().push((self.0.id, self.0.ty));
    }
}

impl<'a> Val<'a> {
    pub fn unary(self, code: Code, ty: Type) -> Self {
        self.out.op(code, ty, &[self.id])
    }

    pub fn binary(self, code: Code, other: impl Operand<'a>) -> Self {
        self.out.op(code, self.ty, &[self.id, other.beside(self).id])
    }

    pub fn test(self, code: Code, other: impl Operand<'a>) -> Self {
        self.out.op(code, Type::Bool, &[self.id, other.beside(self).id])
    }

    pub fn equals(self, other: impl Operand<'a>) -> Self {
        self.test(Code::IEqual, other)
    }

    pub fn differs(self, other: impl Operand<'a>) -> Self {
        self.test(Code::INotEqual, other)
    }

    /// As unsigned numbers.
    pub fn below(self, other: impl Operand<'a>) -> Self {
        self.test(Code::ULessThan, other)
    }

    pub fn is_negative(self) -> Self {
        self.precedes(self.out.constant(self.ty, 0), false)
    }

    /// Compares signed numbers.
    pub fn precedes(self, other: Self, or_equals: bool) -> Self {
        if self.ty == Type::I32 {
            return self
                .test(if or_equals { Code::SLessThanEqual } else { Code::SLessThan }, other);
        }
        // Mesa 22 gets a signed comparison of an extended word with a constant wrong.
        let sign = self.out.long(1 << 63);
        (self ^ sign)
            .test(if or_equals { Code::ULessThanEqual } else { Code::ULessThan }, other ^ sign)
    }

    pub fn select(self, yes: Self, no: impl Operand<'a>) -> Self {
        self.out.op(Code::Select, yes.ty, &[self.id, yes.id, no.beside(yes).id])
    }

    pub fn bitcast(self, ty: Type) -> Self {
        if ty == self.ty { self } else { self.unary(Code::Bitcast, ty) }
    }

    /// Its bits as an integer of its own size, or a `Bool` as a word.
    pub fn bits(self) -> Self {
        match self.ty {
            Type::Bool => self.select(self.out.word(1), 0),
            Type::F32 => self.bitcast(Type::I32),
            Type::F64 => self.bitcast(Type::I64),
            _ => self,
        }
    }

    /// The low bits of an integer, or all with zeros above them.
    pub fn resize(self, ty: Type) -> Self {
        if ty == self.ty { self } else { self.unary(Code::UConvert, ty) }
    }

    /// So many bits of a word, from `start` on.
    pub fn field(self, start: impl Operand<'a>, bits: u32, is_signed: bool) -> Self {
        let code = if is_signed { Code::BitFieldSExtract } else { Code::BitFieldUExtract };
        self.out.op(code, Type::I32, &[self.id, start.beside(self).id, self.out.word(bits).id])
    }

    /// The low word and the high one of 64 bits.
    pub fn halves(self) -> [Self; 2] {
        let pair = self.out.compute(Code::Bitcast, self.out.vector(Type::I32, 2), &[self.id]);
        [0, 1].map(|index| self.out.component(pair, index))
    }

    /// The reverse of that.
    pub fn joined(self, high: Self, ty: Type) -> Self {
        let pair = self.out.vector(Type::I32, 2);
        let pair = self.out.compute(Code::CompositeConstruct, pair, &[self.id, high.id]);
        self.out.op(Code::Bitcast, ty, &[pair])
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $on_integers:ident $on_booleans:ident;)*) => {$(
        impl<'a, O: Operand<'a>> ops::$name<O> for Val<'a> {
            type Output = Self;

            fn $method(self, other: O) -> Self {
                let is_boolean = self.ty == Type::Bool;
                self.binary(if is_boolean { Code::$on_booleans } else { Code::$on_integers }, other)
            }
        }
    )*};
}

operators! {
    Add add IAdd Nop;
    Sub sub ISub Nop;
    Mul mul IMul Nop;
    Div div UDiv Nop;
    Rem rem UMod Nop;
    BitAnd bitand BitwiseAnd LogicalAnd;
    BitOr bitor BitwiseOr LogicalOr;
    BitXor bitxor BitwiseXor LogicalNotEqual;
}

impl<'a, O: Operand<'a>> ops::Shl<O> for Val<'a> {
    type Output = Self;

    fn shl(self, bits: O) -> Self {
        self.binary(Code::ShiftLeftLogical, bits.beside(self.out.val(0, Type::I32)))
    }
}

impl<'a, O: Operand<'a>> ops::Shr<O> for Val<'a> {
    type Output = Self;

    fn shr(self, bits: O) -> Self {
        self.binary(Code::ShiftRightLogical, bits.beside(self.out.val(0, Type::I32)))
    }
}

impl ops::Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(if self.ty == Type::Bool { Code::LogicalNot } else { Code::Not }, self.ty)
    }
}
