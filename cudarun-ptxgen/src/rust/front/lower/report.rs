//! Panics and prints. A kernel hands over a site's number and some bits, and the host formats them.

use cudarun_ptx::panic_print::VALUES;

use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::ast::{Name, Report};
use crate::rust::front::tree::Term;
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Check, End, Kind, SiteId, Value};

#[derive(Clone, PartialEq)]
pub struct Message {
    pub is_panic: bool,
    /// In the syntax of `format!`.
    pub format: String,
    pub args: Vec<(Option<Name>, Shape)>,
}

impl Message {
    /// The indices of the arguments that give a width or a precision.
    pub fn counts(&self) -> Vec<usize> {
        let find = |name: &str| self.args.iter().position(|(it, _)| it.as_deref() == Some(name));
        crate::rust::front::read::format::count_arguments(&self.format, find)
    }
}

/// How the host rebuilds an argument from the next values.
#[derive(Clone, PartialEq)]
pub enum Shape {
    Prim(Prim),
    /// `f16`, `bf16` or an 8-bit float.
    NarrowFloat(Name),
    /// An index into the kernel's texts.
    Text,
    Tuple(Vec<Shape>),
    Array(Box<Shape>, u64),
    Option(Box<Shape>),
}

impl Lowerer<'_> {
    pub(super) fn text(&self, text: &Name) -> Value {
        let mut texts = self.constants.texts.borrow_mut();
        let index = texts.iter().position(|known| known == text).unwrap_or_else(|| {
            texts.push(text.clone());
            texts.len() - 1
        });
        Value::i32(index as u32)
    }

    fn site(&mut self, message: Message) -> SiteId {
        let site = (self.pos, message);
        // Only the last few are searched, which finds a helper's that was just inlined.
        let recent = (0..self.sites.len()).rev().take(64).find(|&index| self.sites[index] == site);
        SiteId(recent.unwrap_or_else(|| {
            self.sites.push(site);
            self.sites.len() - 1
        }) as u32)
    }

    /// `values` are `usize`s.
    pub(super) fn check(&mut self, holds: Value, format: &str, values: &[Value]) -> Flow<()> {
        if holds == Value::TRUE {
            return Ok(());
        }
        let site = self.site(Message {
            is_panic: true,
            format: format.into(),
            args: vec![(None, Shape::Prim(Prim::Usize)); values.len()],
        });
        self.push(Kind::Check(Check { holds, site, values: values.to_vec() }));
        if holds == Value::FALSE { self.finish(End::Unreachable) } else { Ok(()) }
    }

    fn shape(&self, ty: &Ty) -> Option<Shape> {
        let inner = || self.shape(ty.args().first()?).map(Box::new);
        Some(match (ty.con, self.items.known_name(ty)) {
            (Con::Prim(prim), _) => Shape::Prim(prim),
            (Con::Ref(_), _) if ty.args()[0].con == Con::Str => Shape::Text,
            (Con::Tuple, _) => {
                Shape::Tuple(ty.args().iter().map(|part| self.shape(part)).collect::<Option<_>>()?)
            }
            (Con::Array, _) => Shape::Array(
                inner()?,
                self.length(ty).ok().filter(|&len| (1..=VALUES as u64).contains(&len))?,
            ),
            (_, Some(name)) if &*name == "Option" => Shape::Option(inner()?),
            (_, Some(name)) if name.ends_with("f16") || name.starts_with("F8E") => {
                Shape::NarrowFloat(name)
            }
            _ => return None,
        })
    }

    /// An argument's shape and scalars, behind any references.
    fn shown(&mut self, arg: &Term) -> Flow<Option<(Shape, Values)>> {
        let (mut ty, mut place): (Ty, Place) = (self.ty(&arg.ty)?, self.place(arg, false)?);
        if ty.con == Con::Str {
            return Ok(Some((Shape::Text, self.address(place, &ty)?)));
        }
        while matches!(ty.con, Con::Ref(_)) && ty.args()[0].con != Con::Str {
            place = self.deref(place, &ty)?;
            ty = ty.args()[0].clone();
        }
        match self.shape(&ty) {
            Some(shape) if !self.layout(&ty)?.is_large() => {
                Ok(Some((shape, self.read(place, &ty)?)))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn report(&mut self, report: &Report, args: &[Term]) -> Flow<Values> {
        let shown = args.iter().map(|arg| self.shown(arg)).collect::<Flow<Vec<_>>>()?;
        let unknown = shown.iter().position(Option::is_none);
        let (shapes, values): (Vec<_>, Vec<_>) = shown.into_iter().flatten().unzip();
        let mut values = values.concat();
        let message = match (&report.fallback, unknown) {
            (_, None) if values.len() <= VALUES => Message {
                is_panic: report.is_panic,
                format: report.format.clone(),
                args: report.names.iter().cloned().zip(shapes).collect(),
            },
            (Some(fallback), _) => {
                values.clear();
                Message { is_panic: true, format: fallback.clone(), args: Vec::new() }
            }
            (None, Some(index)) => {
                let ty = self.ty(&args[index].ty)?;
                self.pos = args[index].pos;
                return self.fail(format!(
                    "a kernel cannot format a `{}`\nhelp: give its numbers one by one; tuples, short arrays and `Option`s of them work too",
                    self.types.show(&ty)
                ));
            }
            (None, None) => {
                return self.fail(format!(
                    "a kernel's message holds at most {VALUES} values\nhelp: split it"
                ));
            }
        };
        let site = self.site(message);
        if !report.is_panic {
            self.push(Kind::Print { site, values });
            return Ok(Vec::new());
        }
        self.push(Kind::Check(Check { holds: Value::FALSE, site, values }));
        self.finish(End::Unreachable)
    }
}
