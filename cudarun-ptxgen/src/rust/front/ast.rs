//! The syntax of kernels, with sugar taken out.
//!
//! Unlike `syn`'s tree it holds no spans, so the library's can outlive one macro call. What a kernel
//! cannot do is an `Unsupported` node, which is an error only if a kernel reaches it.

use std::cell::LazyCell;
use std::ops::Deref;
use std::rc::Rc;

use super::error::Pos;
use super::ty::Prim;

pub type Name = Rc<str>;

/// What a module or a block holds.
#[derive(Default)]
pub struct Contents {
    pub items: Vec<Item>,
    /// Whether a macro may define more there than we see.
    pub has_macros: bool,
    /// Whether this is a block in which, at any depth, there may be an impl that we do not see.
    pub may_hide_impls: bool,
    /// The mark where items can be added to it.
    pub mark: Pos,
}

pub struct Item {
    pub kind: ItemKind,
    pub visibility: Visibility,
}

#[derive(Clone, PartialEq)]
pub enum Visibility {
    Public,
    /// The path in `pub(in ..)`, or the word in `pub(..)`. A private item has none.
    Restricted(Vec<Name>),
}

pub enum ItemKind {
    Routine(Rc<Routine>),
    Adt(Rc<Adt>),
    Alias(Rc<Alias>),
    Trait(Rc<Members>),
    Impl(Rc<Members>),
    Module(Name, Contents),
    /// The items of a block somewhere in the other items. An impl counts wherever it is written.
    Block(Contents),
    /// With no name it is a glob.
    Use(Option<Name>, Path),
    /// A name that kernels cannot use, and why.
    Unsupported(Name, Option<Space>, Name),
}

/// A type and a value may have one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Types,
    Values,
}

/// A function, or a constant, which is compiled as a function of nothing.
pub struct Routine {
    pub name: Name,
    /// As a member of a trait or an inherent impl.
    pub visibility: Visibility,
    /// The library's, and a derive's, is read when first needed.
    pub definition: LazyCell<Definition, Box<dyn FnOnce() -> Definition>>,
}

impl Deref for Routine {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.definition
    }
}

pub struct Definition {
    pub pos: Pos,
    pub generics: Generics,
    pub params: Vec<(Pat, Type)>,
    pub output: Type,
    pub body: Body,
    pub is_constant: bool,
    /// Whether it is a `static`, whose value is never dropped.
    pub is_static: bool,
    pub has_self: bool,
    pub is_kernel: bool,
    /// The mark on its body.
    pub mark: Pos,
    /// The first name in the path of each macro that it calls.
    pub macros: Vec<(Name, Pos)>,
}

pub enum Body {
    Absent,
    Present(Rc<Expr>),
}

#[derive(Default, Clone)]
pub struct Generics {
    pub params: Vec<GenericParam>,
    pub bounds: Vec<(Type, Path)>,
}

#[derive(Clone)]
pub struct GenericParam {
    pub name: Name,
    pub const_type: Option<Type>,
    pub default: Option<Type>,
    /// Whether it is `?Sized`.
    pub may_be_unsized: bool,
}

/// A struct or a union, which has one variant, or an enum.
pub struct Adt {
    pub name: Name,
    pub pos: Pos,
    pub generics: Generics,
    pub variants: Vec<Variant>,
    pub is_enum: bool,
    pub repr: Repr,
    /// The standard traits that it derives.
    pub derives: Vec<Name>,
    pub derives_device_copy: bool,
    /// The attributes that we take to belong to another crate's derive.
    pub helper_attributes: Vec<Name>,
}

#[derive(Default)]
pub struct Repr {
    pub is_fixed: bool,
    /// The most alignment that a field gets.
    pub packed: Option<u64>,
    /// Whether the fields of its one variant all lie at its start.
    pub is_union: bool,
    pub align: u64,
    pub tag: Option<Prim>,
}

pub struct Variant {
    pub name: Name,
    pub fields: Vec<Field>,
    pub form: Form,
    pub discriminant: Option<Rc<Expr>>,
}

pub struct Field {
    /// A tuple's are named by their numbers.
    pub name: Name,
    pub ty: Type,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Unit,
    Tuple,
    Named,
}

pub struct Alias {
    pub name: Name,
    pub generics: Generics,
    pub ty: Type,
}

/// A trait or an impl.
pub struct Members {
    /// An impl's is empty.
    pub name: Name,
    /// An impl's trait, which need not have its arguments.
    pub of: Option<Path>,
    pub routines: Vec<Rc<Routine>>,
    /// That of an impl in the library is read when first needed.
    pub header: LazyCell<Header, Box<dyn FnOnce() -> Header>>,
}

impl Deref for Members {
    type Target = Header;

    fn deref(&self) -> &Header {
        &self.header
    }
}

#[derive(Clone, Default)]
pub struct Header {
    pub generics: Generics,
    /// An impl's type, and its trait.
    pub target: Option<(Type, Option<Path>)>,
    pub types: Vec<(Name, Option<Type>)>,
    /// The generic parameters of those that have some.
    pub type_params: Vec<(Name, Vec<GenericParam>)>,
    /// A macro that may define more members.
    pub unknown_macro: Option<Name>,
}

#[derive(Clone)]
pub struct Path {
    pub root: Root,
    pub segments: Vec<Segment>,
    pub pos: Pos,
    /// Whether it is an import that ends in `self`, which brings no value.
    pub is_module: bool,
}

#[derive(Clone)]
pub enum Root {
    Here,
    /// A leading `::`.
    Crates,
    /// What sugar stands for, which no name of the user's can shadow.
    Library,
    /// `<T>::` or `<T as Trait>::`
    Type(Rc<Type>, Option<Rc<Path>>),
}

#[derive(Clone)]
pub struct Segment {
    pub name: Name,
    pub args: Vec<Type>,
    pub bindings: Vec<(Name, Type)>,
}

#[derive(Clone)]
pub struct Type {
    pub kind: TypeKind,
    pub pos: Pos,
}

#[derive(Clone)]
pub enum TypeKind {
    Path(Path),
    /// A type constructor and its arguments: a reference, a slice, a tuple and so on.
    Built(super::ty::Con, Vec<Type>),
    /// `impl Trait`, as a function's result.
    Opaque(Vec<Path>),
    /// An array's length or a const argument.
    Value(Rc<Expr>),
    Unsupported(&'static str),
}

pub struct Expr {
    pub kind: ExprKind,
    pub pos: Pos,
}

pub type Label = Option<(Name, Pos)>;

pub enum ExprKind {
    /// With its mark, if rustc is to confirm its type.
    Literal(Literal, Option<Pos>),
    Path(Path),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, Type),
    Struct(Path, Vec<(Name, Expr)>, Option<Box<Expr>>),
    Field(Box<Expr>, Name),
    /// With the position of its brackets, where an impl's panic is reported.
    Index(Box<Expr>, Box<Expr>, Pos),
    Deref(Box<Expr>),
    Borrow(bool, Box<Expr>),
    Cast(Box<Expr>, Type),
    Unary(Operator, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Assign(Option<Operator>, Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// The receiver comes first. The position is the method's name.
    Method(Segment, Pos, Vec<Expr>),
    Closure(Box<Closure>),
    Block(Box<Block>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    Let(Pat, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    /// `?`, with the arms that it stands for on an `Option`, on a `Result` and on a `ControlFlow`.
    Try(Box<Expr>, Box<[Vec<Arm>; 3]>),
    Loop(Label, Box<Expr>),
    Break(Label, Option<Box<Expr>>),
    Continue(Label),
    Return(Option<Box<Expr>>),
    Report(Rc<Report>, Vec<Expr>),
    Asm(Rc<Asm>, Vec<Expr>),
    Unsupported(String),
}

#[derive(Clone)]
pub enum Literal {
    Int(u128, Option<Prim>),
    /// Its digits, as `f32` must not be rounded through `f64`.
    Float(Name, Option<Prim>),
    Bool(bool),
    Text(Name),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Neg,
    Not,
}

pub struct Closure {
    pub params: Vec<(Pat, Type)>,
    pub output: Type,
    pub body: Expr,
    pub is_move: bool,
    /// Whether it has a `debug_assert!`, which we skip, though rustc captures what that names.
    pub has_debug_assertion: bool,
    pub mark: Pos,
}

#[derive(Default)]
pub struct Block {
    pub label: Label,
    /// The mark of its [`Contents`], if it has any.
    pub scope: Option<Pos>,
    pub statements: Vec<Statement>,
    pub tail: Option<Expr>,
}

pub enum Statement {
    Let { pat: Box<Pat>, ty: Type, init: Option<Expr>, otherwise: Option<Box<Expr>> },
    Expr(Expr),
}

pub struct Arm {
    pub pat: Pat,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// A panic or a print.
pub struct Report {
    pub is_panic: bool,
    /// In the syntax of `format!`.
    pub format: String,
    /// Each argument's, if it has one.
    pub names: Vec<Option<Name>>,
    /// What to say if the arguments cannot be shown.
    pub fallback: Option<String>,
}

pub struct Asm {
    pub pieces: Vec<AsmPiece>,
    /// Whether each operand is read, and whether it is written.
    pub operands: Vec<(bool, bool)>,
    pub is_pure: bool,
}

pub enum AsmPiece {
    Text(String),
    Operand(usize),
}

pub struct Pat {
    pub kind: PatKind,
    pub pos: Pos,
}

pub enum PatKind {
    Wild,
    /// A binding, unless the name is a constant's. `by_ref` tells whether the borrow is mutable.
    Name {
        name: Name,
        is_mutable: bool,
        by_ref: Option<bool>,
        inner: Option<Box<Pat>>,
    },
    /// A literal or a path.
    Value(Box<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        is_inclusive: bool,
    },
    Ref(Box<Pat>),
    Tuple(Option<Path>, Vec<Pat>),
    Struct(Path, Vec<(Name, Pat)>),
    Slice(Vec<Pat>),
    Rest,
    Or(Vec<Pat>),
    Unsupported(&'static str),
}

impl Visibility {
    pub const PRIVATE: Self = Self::Restricted(Vec::new());
}

impl GenericParam {
    pub fn of_type(name: &str) -> Self {
        Self { name: name.into(), const_type: None, default: None, may_be_unsized: false }
    }
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// Its trait, and that trait's method.
    pub fn overload(self, assigns: bool) -> (String, String) {
        let name = format!("{self:?}");
        let method = name.to_lowercase();
        match self {
            Self::Eq | Self::Ne => ("PartialEq".into(), method),
            _ if self.is_comparison() => ("PartialOrd".into(), method),
            _ if assigns => (name + "Assign", method + "_assign"),
            _ => (name, method),
        }
    }
}

impl Pat {
    pub fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            PatKind::Name { inner: Some(inner), .. } | PatKind::Ref(inner) => vec![inner],
            PatKind::Tuple(_, parts) | PatKind::Slice(parts) | PatKind::Or(parts) => {
                parts.iter().collect()
            }
            PatKind::Struct(_, fields) => fields.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    pub fn has_ref(&self) -> bool {
        matches!(self.kind, PatKind::Name { by_ref: Some(_), .. })
            || self.parts().into_iter().any(Self::has_ref)
    }
}

impl Segment {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), args: Vec::new(), bindings: Vec::new() }
    }
}

impl Path {
    pub fn new(root: Root, names: &[&str], pos: Pos) -> Self {
        Self {
            root,
            segments: names.iter().map(|name| Segment::new(name)).collect(),
            pos,
            is_module: false,
        }
    }

    pub fn names(&self) -> Vec<Name> {
        self.segments.iter().map(|segment| segment.name.clone()).collect()
    }

    /// Its name, if it is nothing more.
    pub fn as_name(&self) -> Option<&Name> {
        match (&self.root, &self.segments[..]) {
            (Root::Here, [only]) if only.args.is_empty() => Some(&only.name),
            _ => None,
        }
    }
}

impl Type {
    pub fn named(name: &str, pos: Pos) -> Self {
        Self { kind: TypeKind::Path(Path::new(Root::Here, &[name], pos)), pos }
    }

    pub fn built(con: super::ty::Con, args: Vec<Self>, pos: Pos) -> Self {
        Self { kind: TypeKind::Built(con, args), pos }
    }
}

impl Header {
    /// The generic parameters of an associated type.
    pub fn params_of(&self, name: &str) -> &[GenericParam] {
        self.type_params.iter().find(|it| &*it.0 == name).map_or(&[], |it| &it.1)
    }
}
