//! Refuses what NVIDIA's assembler refuses, so that no kernel runs here that a GPU cannot load.
//!
//! The tables are those of PTX 9.0, and cover the instructions that the emulator runs. Where the manual
//! and `ptxas` differ, they follow `ptxas`.

mod address;
mod asynchronous;
mod cluster;
mod forms;
mod matrix;
mod needs;
mod operands;
mod pattern;
mod role;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use cudarun_ptx::{Header, Instruction, Operand, Statement, Target, Version};
use forms::FORMS;
pub(crate) use needs::check_header;
use needs::{NEWEST, Needs};
use pattern::{Spelling, holds, words};
use role::Role;

use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder};
use crate::error::{Error, ErrorKind, Result};
use crate::program::invalid;

const SM_90A: Target = Target { suffix: Some('a'), ..Target::numbered(90) };

/// What the tables say of one spelling.
struct Signature {
    roles: Vec<Role>,
    /// What is wrong with it under its file's header.
    support: Result<(), String>,
}

/// The spellings that one text has used so far, each from its opcode on.
#[derive(Default)]
pub(crate) struct Signatures<'a>(HashMap<Vec<&'a str>, Option<Rc<Signature>>>);

impl Signature {
    fn of(spelling: &Spelling<'_>, header: Header) -> Option<Self> {
        // An access to global memory may have a cache's policy, as an operand more.
        let has_policy = spelling.left_by("L2::cache_hint").is_some()
            && (spelling.left_by("global").is_some() || spelling.left_by("SPACE").is_none())
            && holds("ld|st|atom|red|cp", spelling.opcode)
            && (spelling.opcode == "cp" || spelling.left_by("async").is_none());
        let tables = [FORMS, matrix::FORMS, asynchronous::FORMS, cluster::FORMS];
        let (.., operands) =
            tables.into_iter().flatten().find(|(opcodes, modifiers, types, _)| {
                holds(opcodes, spelling.opcode)
                    && spelling.has_types(types)
                    && spelling.left_by(modifiers) == Some(has_policy.into())
            })?;
        if !has_valid_width(spelling) {
            return None;
        }
        let combines = holds("set|setp", spelling.opcode) && spelling.left_by("LOGIC").is_some();
        let roles = operands
            .split_whitespace()
            .chain(combines.then_some("pred"))
            .chain(has_policy.then_some("b64"));
        let is_withdrawn = holds("shfl|vote", spelling.opcode)
            && spelling.left_by("sync").is_none()
            && header.target.major >= 7
            && header.version >= Version { major: 6, minor: 4 };
        let support = match is_withdrawn {
            true => Err("is gone from sm_70 on; use its `.sync` form, with a member mask".into()),
            false
                if spelling.opcode == "wgmma" && header.target != SM_90A
                    || spelling.opcode == "setmaxnreg" && header.target.suffix.is_none() =>
            {
                Err(format!(
                    "needs sm_90a, and the code is for {}; give a Rust kernel `arch = \"sm_90a\"`, or \
                     build for sm_90a",
                    header.target
                ))
            }
            false => Needs::of(spelling, header.target).check(header),
        };
        Some(Self { roles: roles.map(|role| Role::parse(role, spelling)).collect(), support })
    }
}

/// An access has at most 128 bits. Only global memory takes 256, and only those may steer the L2 cache.
fn has_valid_width(spelling: &Spelling<'_>) -> bool {
    let ty = spelling.types.first().filter(|_| spelling.opcode != "createpolicy");
    let Some(ty) = ty.and_then(|ty| Type::parse(ty)) else { return true };
    let is_global = holds("ld|st", spelling.opcode)
        && spelling.left_by("ANY_SHARED|local|const|PARAM").is_none();
    match spelling.lanes().unwrap_or(1) as u32 * ty.width() {
        ..=128 => spelling.left_by("EVICT_L2").is_none(),
        bits => bits == 256 && ty.bits < 128 && is_global,
    }
}

pub(super) fn spelt(instruction: &Instruction<'_>) -> String {
    [&[instruction.opcode], &instruction.modifiers[..]].concat().join(".")
}

impl<'a> Decoder<'_, 'a> {
    /// Checks an instruction before it is decoded, and tells whether the tables have its spelling.
    pub(super) fn verify(&mut self, instruction: &Instruction<'a>) -> Decoded<bool> {
        let Instruction { opcode, ref modifiers, ref operands, guard, .. } = *instruction;
        let guard = guard.and_then(|guard| self.register_type(&Operand::Name(guard.predicate)));
        if let Some((name, ty, _)) = guard.filter(|guard| guard.1 != Type::PRED) {
            return Err(self.refuse(format!(
                "the guard `{name}` is a `.{ty}`; set a `.pred` from it with `setp`"
            )));
        }
        let known = self.builder.signatures.0.entry([&[opcode], &modifiers[..]].concat());
        let find = || Signature::of(&Spelling::new(opcode, modifiers), self.header).map(Rc::new);
        let Some(signature) = known.or_insert_with(find).clone() else { return Ok(false) };
        if let Err(flaw) = &signature.support {
            return Err(self.refuse(format!("`{}` {flaw}", spelt(instruction))));
        }

        let most = signature.roles.len();
        let least = signature.roles.iter().filter(|role| !role.is_optional).count();
        if !(least..=most).contains(&operands.len()) {
            let (name, count) = (spelt(instruction), operands.len());
            let wanted = count.clamp(least, most);
            return Err(self.refuse(format!("`{name}` has {count} operands, and takes {wanted}")));
        }
        let roles =
            signature.roles.iter().filter(|role| !role.is_optional || operands.len() > least);
        for ((&role, operand), number) in roles.zip(operands).zip(1..) {
            self.check_operand(role, operand).map_err(|flaw| {
                self.refuse(format!("operand {number} of `{}` {flaw}", spelt(instruction)))
            })?;
        }
        Ok(true)
    }

    /// For an instruction that could be decoded, though the tables lack its spelling.
    pub(super) fn unlisted(&self, instruction: &Instruction<'a>) -> DecodeError {
        if self.header.version > NEWEST {
            return DecodeError::Form;
        }
        let spelling = Spelling::new(instruction.opcode, &instruction.modifiers);
        let forms = FORMS
            .iter()
            .chain(asynchronous::FORMS)
            .chain(cluster::FORMS)
            .filter(|form| holds(form.0, spelling.opcode));
        let cure =
            if spelling.types.len() == 1 && !forms.clone().any(|form| spelling.has_types(form.2)) {
                let mut types = Vec::new();
                for name in forms.flat_map(|form| words(form.2)) {
                    if let Err(place) = types.binary_search(&name) {
                        types.insert(place, name);
                    }
                }
                format!("give it one of the types .{}", types.join(", ."))
            } else {
                "see the PTX manual for the modifiers that it needs with these types".into()
            };
        self.refuse(format!("PTX has no `{}`; {cure}", spelt(instruction)))
    }

    /// For the type of a register that is being declared.
    pub(super) fn verify_register(&self, name: &str) -> Decoded {
        let needs = match name {
            "f16x2" => Needs(53, 42),
            "b128" => Needs(70, 83),
            _ if holds("STORED|pred|f16", name) => Needs::default(),
            _ => {
                return Err(self.refuse(format!(
                    "no register is a `.{name}`; declare it as `.b16` or `.b32`"
                )));
            }
        };
        needs.check(self.header).map_err(|flaw| self.refuse(format!("the type `.{name}` {flaw}")))
    }

    /// Checks an operand that the tables leave to decoding, against a [`Role`].
    pub(super) fn verify_operand(&self, role: &'static str, operand: &Operand<'a>) -> Decoded {
        let verdict = self.check_operand(Role::parse(role, &Spelling::new("", &[])), operand);
        verdict.map_err(|flaw| self.refuse(format!("an operand {flaw}")))
    }

    /// Requires a target's number and ten times a version, for a feature that is a choice of operands.
    pub(super) fn verify_feature(&self, feature: &str, target: u32, version: u32) -> Decoded {
        Needs(target, version)
            .check(self.header)
            .map_err(|flaw| self.refuse(format!("{feature} {flaw}")))
    }

    pub(super) fn refuse(&self, flaw: String) -> DecodeError {
        let place = self.builder.code.lines.describe(self.place);
        DecodeError::Invalid(Error::new(ErrorKind::InvalidModule, format!("at {place}: {flaw}")))
    }
}

/// Refuses a name that one scope has twice, as when inline PTX is inlined twice.
pub(super) fn check_names(statements: &[Statement<'_>], mut line: u32) -> Result<()> {
    let mut scopes = vec![HashSet::new()];
    for statement in statements {
        let (name, is_range) = match statement {
            Statement::Open => {
                scopes.push(HashSet::new());
                continue;
            }
            Statement::Close => {
                scopes.pop();
                continue;
            }
            Statement::Instruction(instruction) => {
                line = instruction.position.line;
                continue;
            }
            Statement::Label(name) | Statement::Targets { name, .. } => (*name, false),
            Statement::Variable(variable) => {
                line = variable.position.line;
                (variable.name, variable.count.is_some())
            }
            _ => continue,
        };
        if scopes.last_mut().is_some_and(|scope| !scope.insert((name, is_range))) {
            return Err(invalid(
                line,
                format!("`{name}` is defined twice; put each use in `{{` and `}}`"),
            ));
        }
    }
    Ok(())
}
