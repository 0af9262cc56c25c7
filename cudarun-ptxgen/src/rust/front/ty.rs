//! Types. Every one is a constructor and its arguments, which keeps unifying and substituting short.

use std::rc::Rc;

/// The closure that a fold hands down a chain of adapters has the types of all those before it.
pub const MAX_PARTS: usize = 4096;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub u32);
    )*};
}

ids!(AdtId, AliasId, BodyId, ImplId, RoutineId, ScopeId, TraitId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub con: Con,
    args: Option<Rc<[Ty]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Con {
    Prim(Prim),
    Str,
    Never,
    Tuple,
    /// The element, then the length.
    Array,
    Slice,
    /// Whether it is mutable.
    Ref(bool),
    Pointer(bool),
    Adt(AdtId),
    /// A function or a constant, with the generic arguments of its impl or trait first.
    Routine(RoutineId),
    /// A tuple variant, as a function.
    Constructor(AdtId, u32),
    /// The tuple of parameters, the result, then the generic arguments of the body that it is in.
    Closure(BodyId, u32),
    /// The tuple of parameters, then the result.
    FunctionPointer,
    /// A trait's associated type, with the trait's arguments.
    Projection(TraitId, u32),
    /// What a function that returns `impl Trait` returns. Only lowering looks behind it.
    Opaque(RoutineId),
    /// An array's length or a const argument that is still an expression, by that expression's address.
    Unevaluated(usize),
    /// A const argument, as its register holds it.
    Value(u64),
    Param(u32),
    /// To be inferred.
    Var(u32),
    /// `_`, before it is given a variable.
    Hole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    Isize,
    U8,
    U16,
    U32,
    U64,
    U128,
    Usize,
    F32,
    F64,
    Char,
}

/// That a type implements a trait.
#[derive(Clone, Debug, PartialEq)]
pub struct Predicate {
    pub of: TraitId,
    /// `Self` first.
    pub args: Vec<Ty>,
    /// Projections, each with the type that it equals.
    pub bindings: Vec<(Ty, Ty)>,
}

impl Prim {
    pub const ALL: [(Self, &str); 16] = [
        (Self::Bool, "bool"),
        (Self::I8, "i8"),
        (Self::I16, "i16"),
        (Self::I32, "i32"),
        (Self::I64, "i64"),
        (Self::I128, "i128"),
        (Self::Isize, "isize"),
        (Self::U8, "u8"),
        (Self::U16, "u16"),
        (Self::U32, "u32"),
        (Self::U64, "u64"),
        (Self::U128, "u128"),
        (Self::Usize, "usize"),
        (Self::F32, "f32"),
        (Self::F64, "f64"),
        (Self::Char, "char"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|&(prim, _)| prim)
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_int(self) -> bool {
        !matches!(self, Self::Bool | Self::F32 | Self::F64 | Self::Char)
    }

    /// Of integers.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128 | Self::Isize)
    }

    /// Whether it takes two registers.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::I128 | Self::U128)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 | Self::F32 | Self::Char => 32,
            Self::I128 | Self::U128 => 128,
            _ => 64,
        }
    }
}

impl Con {
    /// Whether it is the type of one function or closure.
    pub fn is_function(self) -> bool {
        matches!(self, Self::Routine(_) | Self::Constructor(..) | Self::Closure(..))
    }
}

impl From<Con> for Ty {
    fn from(con: Con) -> Self {
        Self { con, args: None }
    }
}

impl Ty {
    pub const UNIT: Self = Self { con: Con::Tuple, args: None };
    pub const NEVER: Self = Self { con: Con::Never, args: None };
    pub const BOOL: Self = Self::of(Prim::Bool);
    pub const USIZE: Self = Self::of(Prim::Usize);

    pub const fn of(prim: Prim) -> Self {
        Self { con: Con::Prim(prim), args: None }
    }

    pub fn new(con: Con, args: Vec<Self>) -> Self {
        Self { con, args: if args.is_empty() { None } else { Some(args.into()) } }
    }

    pub fn borrowed(&self, is_mutable: bool) -> Self {
        Self::new(Con::Ref(is_mutable), vec![self.clone()])
    }

    /// `Param(0)`, `Param(1)` and so on.
    pub fn params(count: usize) -> Vec<Self> {
        (0..count as u32).map(|index| Con::Param(index).into()).collect()
    }

    pub fn args(&self) -> &[Self] {
        match &self.args {
            Some(args) => args,
            None => &[],
        }
    }

    pub fn prim(&self) -> Option<Prim> {
        if let Con::Prim(prim) = self.con { Some(prim) } else { None }
    }

    /// The same constructor on other arguments.
    pub fn map(&self, f: &mut dyn FnMut(&Self) -> Self) -> Self {
        match &self.args {
            None => self.clone(),
            Some(args) => Self { con: self.con, args: Some(args.iter().map(f).collect()) },
        }
    }

    pub fn has(&self, test: &dyn Fn(Con) -> bool) -> bool {
        test(self.con) || self.args().iter().any(|arg| arg.has(test))
    }

    /// Whether it is larger than any that people write. Parts are shared, so one that doubles at each step is
    /// cheap to make and endless to walk.
    pub fn is_huge(&self) -> bool {
        let count = std::cell::Cell::new(0);
        self.has(&|_| count.replace(count.get() + 1) > MAX_PARTS)
    }

    /// Whether it is still to be worked out what some part stands for.
    pub fn is_abbreviated(&self) -> bool {
        self.has(&|con| {
            matches!(con, Con::Projection(..) | Con::Opaque(_) | Con::Unevaluated(_) | Con::Hole)
        })
    }

    pub fn substitute(&self, args: &[Self]) -> Self {
        match self.con {
            Con::Param(index) => args.get(index as usize).unwrap_or(self).clone(),
            _ => self.map(&mut |arg| arg.substitute(args)),
        }
    }
}

impl Predicate {
    pub fn new(of: TraitId, args: Vec<Ty>) -> Self {
        Self { of, args, bindings: Vec::new() }
    }

    /// Adds that the trait's first associated type is `ty`.
    pub fn giving(self, ty: Ty) -> Self {
        let of = self.of;
        self.giving_in(of, ty)
    }

    /// The same for a supertrait that has the same arguments.
    pub fn giving_in(mut self, of: TraitId, ty: Ty) -> Self {
        self.bindings.push((Ty::new(Con::Projection(of, 0), self.args.clone()), ty));
        self
    }

    /// The same bound on another type.
    pub fn about(&self, subject: &Ty) -> Self {
        // A default argument, as in `PartialEq<Self>`, is the subject too.
        let each = |arg: &Ty| if *arg == self.args[0] { subject.clone() } else { arg.clone() };
        let replaced = |args: &[Ty]| args.iter().map(each).collect();
        let binding =
            |(it, value): &(Ty, Ty)| (Ty::new(it.con, replaced(it.args())), value.clone());
        Self {
            of: self.of,
            args: replaced(&self.args),
            bindings: self.bindings.iter().map(binding).collect(),
        }
    }

    /// Whether `projection` is one of this very trait's associated types.
    pub fn declares(&self, projection: &Ty) -> bool {
        matches!(projection.con, Con::Projection(of, _) if of == self.of)
            && projection.args() == self.args
    }

    pub fn substitute(&self, args: &[Ty]) -> Self {
        Self {
            of: self.of,
            args: self.args.iter().map(|arg| arg.substitute(args)).collect(),
            bindings: self
                .bindings
                .iter()
                .map(|(a, b)| (a.substitute(args), b.substitute(args)))
                .collect(),
        }
    }
}
