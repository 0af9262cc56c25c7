//! What a kernel's PTX shows of the memory that it uses.

use std::cell::OnceCell;
use std::collections::HashSet;

use cudarun_ptx::{Function, Instruction, Module, Operand, Space, Statement, Variable};

use super::source::Source;

/// A file's PTX. It is parsed again only if there is something to ask.
pub struct Code<'a> {
    source: &'a Source,
    modules: OnceCell<Vec<Module<'a>>>,
}

/// The names through which a kernel could share state with another: variables, and the driver's functions such as
/// `vprintf` and `malloc`. Unlike a file's declared variables, they include a function's statics.
pub fn shared_state<'a>(module: &Module<'a>) -> HashSet<&'a str> {
    let is_state = |variable: &&Variable<'_>| match variable.space {
        // These are the compiler's strings and tables.
        Space::Global => {
            !["$str", "__unnamed_", "__cudart_"].iter().any(|it| variable.name.starts_with(it))
        }
        // It may hold an address.
        Space::Const => variable.ty.ends_with("64") && variable.initializer.is_some(),
        space => space == Space::Tex,
    };
    let functions = |has_body| {
        module.functions.iter().filter(move |it| it.body.is_some() == has_body).map(|it| it.name)
    };
    let defined: HashSet<_> = functions(true).chain(["__assertfail"]).collect();
    let variables = module.variables.iter().filter(is_state).map(|it| it.name);
    let aliases = module.aliases.iter().map(|it| it.name);
    variables.chain(aliases).chain(functions(false).filter(|it| !defined.contains(it))).collect()
}

fn names<'a>(operands: &[Operand<'a>]) -> Vec<&'a str> {
    let one = |operand: &Operand<'a>| names(std::slice::from_ref(operand));
    let each = operands.iter().flat_map(|operand| match operand {
        Operand::Name(name) | Operand::Component(name, _) | Operand::Offset(name, _) => vec![*name],
        Operand::Element(name, index) => [vec![*name], one(index)].concat(),
        Operand::Constant(_) => Vec::new(),
        Operand::Not(inner) | Operand::Negated(inner) => one(inner),
        Operand::Pair(first, second) => [one(first), one(second)].concat(),
        Operand::Memory(all) | Operand::Vector(all) | Operand::List(all) => names(all),
    });
    each.collect()
}

fn definition<'m, 'a>(module: &'m Module<'a>, name: &str) -> Option<&'m Function<'a>> {
    module.functions.iter().find(|function| function.name == name && function.body.is_some())
}

/// `None` if they cannot be read.
fn instructions<'a>(function: &Function<'a>) -> Option<Vec<Instruction<'a>>> {
    let statements = function.body?.statements().ok()?.into_iter();
    Some(
        statements
            .filter_map(|it| if let Statement::Instruction(it) = it { Some(it) } else { None })
            .collect(),
    )
}

impl<'a> Code<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, modules: OnceCell::new() }
    }

    fn modules(&self) -> &[Module<'a>] {
        let texts = self.source.files.iter().filter_map(|file| file.ptx.as_ref());
        self.modules.get_or_init(|| texts.filter_map(|ptx| Module::parse(&ptx.text).ok()).collect())
    }

    /// Whether the kernel and all that it calls are seen to name no [`shared_state`].
    pub fn is_stateless(&self, symbol: &str) -> bool {
        let texts = || self.source.files.iter().filter_map(|file| file.ptx.as_ref());
        let is_stateless = |module: &Module<'a>| {
            let (state, mut seen) = (shared_state(module), HashSet::new());
            let mut waiting = Vec::from_iter(definition(module, symbol));
            while let Some(function) = waiting.pop() {
                let Some(instructions) = instructions(function) else { return false };
                for name in instructions.iter().flat_map(|it| names(&it.operands)) {
                    if state.contains(name) {
                        return false;
                    } else if seen.insert(name) {
                        waiting.extend(definition(module, name));
                    }
                }
            }
            true
        };
        texts().next().is_some()
            && (texts().all(|it| !it.has_state) || self.modules().iter().all(is_stateless))
    }

    /// Whether the kernel is seen to load through this parameter as if nothing wrote there while it runs.
    pub fn loads_as_constant(&self, symbol: &str, param: usize) -> bool {
        let does = |kernel: &Function<'a>| {
            let (all, mut derived) =
                (instructions(kernel)?, HashSet::from([kernel.params.get(param)?.name]));
            let has = |it: &Instruction<'_>, modifier: &str| {
                it.modifiers.iter().any(|it| it.starts_with(modifier))
            };
            let uses = |it: &Instruction<'a>, derived: &HashSet<&'a str>| {
                names(it.operands.get(1..).unwrap_or_default())
                    .iter()
                    .any(|name| derived.contains(name))
            };
            // What is loaded from the buffer is data, and no pointer into it.
            let passes_on = |it: &&Instruction<'_>| match it.opcode {
                "ld" => has(it, "param"),
                opcode => {
                    ["mov", "cvta", "add", "sub", "mad", "selp", "and", "or"].contains(&opcode)
                }
            };
            let mut known = 0;
            while known < derived.len() {
                known = derived.len();
                for instruction in all.iter().filter(passes_on) {
                    if uses(instruction, &derived) {
                        derived.extend(names(&instruction.operands[..1]));
                    }
                }
            }
            let is_constant =
                |it: &&Instruction<'_>| it.opcode == "ldu" || it.opcode == "ld" && has(it, "nc");
            Some(all.iter().filter(is_constant).any(|it| uses(it, &derived)))
        };
        self.modules()
            .iter()
            .filter_map(|module| definition(module, symbol))
            .any(|it| does(it) == Some(true))
    }
}
