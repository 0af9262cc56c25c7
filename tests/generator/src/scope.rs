//! What the code being written may name and do.

use crate::random::Random;
use crate::types::Type;

#[derive(Default)]
pub struct Generator {
    pub random: Random,
    /// How often, in percent, something that could panic is left unguarded.
    pub risk: usize,
    /// How often, in percent, a statement is an idiom that some pass looks for.
    pub focus: usize,
    /// Whether `S0` is a struct that can be in a buffer.
    pub has_record: bool,
    pub favourites: Vec<Type>,
    pub named_types: Vec<Type>,
    pub functions: Vec<Function>,
    /// The types that implement the program's trait.
    pub blendable: Vec<Type>,
    pub scope: Scope,
    pub names: usize,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub closures: Vec<Function>,
    pub labels: Vec<String>,
    /// What `return` takes, where it is allowed.
    pub returns: Option<Type>,
    /// Whether the hash `seen` is in reach, through which values come to be compared.
    pub observes: bool,
    /// Whether something may be borrowed, so that nothing may be changed.
    pub is_pure: bool,
    /// How many times, at most, a loop that starts here may go round.
    pub trips: usize,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_mutable: bool,
    pub is_reference: bool,
    /// Whether inference may not know its type yet.
    pub is_vague: bool,
    /// The slice or array that it counts along.
    pub indexes: Option<String>,
}

#[derive(Clone)]
pub struct Function {
    /// A call, with `@0`, `@1` and so on for its arguments.
    pub call: String,
    pub params: Vec<Type>,
    pub result: Type,
}

/// Where an expression's type comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Typed {
    /// As the receiver of a method must be.
    ByItself,
    ByContext,
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        let (name, is_reference) = (name.into(), matches!(ty, Type::Slice(_)));
        Self { name, ty, is_mutable: false, is_reference, is_vague: false, indexes: None }
    }

    pub fn reference(name: impl Into<String>, ty: Type, is_mutable: bool) -> Self {
        Self { is_reference: true, is_mutable, ..Self::new(name, ty) }
    }

    pub fn value(&self) -> String {
        if self.is_reference { format!("(*{})", self.name) } else { self.name.clone() }
    }
}

impl Generator {
    pub fn below(&mut self, limit: usize) -> usize {
        self.random.below(limit)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn dares(&mut self) -> bool {
        self.chance(self.risk)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        self.random.pick(items).clone()
    }

    pub fn pick_any<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.pick(items))
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Brings a new variable into scope, and gives its name.
    pub fn declare(&mut self, ty: &Type) -> String {
        let name = self.name("v");
        self.scope.variables.push(Variable::new(&name, ty.clone()));
        name
    }

    pub fn newest(&mut self) -> &mut Variable {
        self.scope.variables.last_mut().expect("one was just declared")
    }

    /// Later ones are likelier, so that results feed each other.
    pub fn variable(&mut self, is_wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let found: Vec<_> = self.scope.variables.iter().filter(|it| is_wanted(it)).collect();
        let mut place = || self.random.below(found.len().max(1));
        found.get(place().max(place())).copied().cloned()
    }

    /// Whatever `write` does to the scope is undone after it.
    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    pub fn purely<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|this| {
            (this.scope.is_pure, this.scope.returns) = (true, None);
            write(this)
        })
    }

    /// Keeps the rest of the scope from what a borrow of `name` forbids.
    pub fn lend(&mut self, name: &str, is_mutable: bool) {
        self.scope.variables.retain(|it| !is_mutable || it.name != name);
        self.scope.variables.iter_mut().for_each(|it| it.is_mutable &= it.name != name);
    }
}
