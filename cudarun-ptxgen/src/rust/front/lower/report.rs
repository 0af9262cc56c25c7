//! Panics and prints. A kernel hands over a site's number and some bits, and the host formats them.

use cudarun_ptx::panic_print::VALUES;

use super::shown::{Shape, Survey};
use super::{Flow, Lowerer, Values};
use crate::rust::front::ast::{Name, Report};
use crate::rust::front::read::format;
use crate::rust::front::tree::Term;
use crate::rust::front::ty::Prim;
use crate::rust::ir::{Check, End, Kind, SiteId, Value};

#[derive(Clone, PartialEq)]
pub struct Message {
    pub is_panic: bool,
    /// In the syntax of `format!`.
    pub format: String,
    pub args: Vec<(Option<Name>, Shape)>,
    /// Whether each of the record's values holds two of 32 bits.
    pub is_packed: bool,
}

impl Message {
    /// The indices of the arguments that give a width or a precision.
    pub fn counts(&self) -> Vec<usize> {
        let find = |name: &str| self.args.iter().position(|(it, _)| it.as_deref() == Some(name));
        format::count_arguments(&self.format, find)
    }
}

impl Lowerer<'_> {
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
            is_packed: false,
        });
        self.push(Kind::Check(Check { holds, site, values: values.to_vec() }));
        if holds == Value::FALSE { self.finish(End::Unreachable) } else { Ok(()) }
    }

    /// The message, and the values that go with it.
    fn message(&mut self, report: &Report, args: &[Term]) -> Flow<(Message, Values)> {
        let find = |name: &str| report.names.iter().position(|it| it.as_deref() == Some(name));
        let displayed = format::displayed_arguments(&report.format, find);
        let (mut survey, mut places, mut shapes) = (Survey::default(), Vec::new(), Vec::new());
        for (index, arg) in args.iter().enumerate() {
            let ty = self.ty(&arg.ty)?;
            shapes.push(
                self.shape(&ty, &mut survey)?
                    .filter(|it| it.has_display() || !displayed.contains(&index)),
            );
            places.push((self.place(arg, false)?, ty));
        }
        let width =
            |is_packed| shapes.iter().flatten().map(|it| it.width(is_packed)).sum::<usize>();
        let is_packed = survey.needs_packing || width(false) > VALUES;
        match (&report.fallback, shapes.iter().position(Option::is_none)) {
            (_, None) if width(true) <= 2 * VALUES => {}
            (Some(fallback), _) => {
                let format = fallback.clone();
                return Ok((
                    Message { is_panic: true, format, args: Vec::new(), is_packed: false },
                    Vec::new(),
                ));
            }
            (None, Some(index)) => {
                self.pos = args[index].pos;
                let whole = self.types.show(&places[index].1);
                let mut own = Survey::default();
                self.shape(&places[index].1, &mut own)?;
                let part = own
                    .obstacle
                    .map(|it| self.types.show(&it))
                    .filter(|it| !whole.ends_with(it.as_str()));
                return self.fail(format!(
                    "a kernel cannot format a `{whole}`{}\nhelp: give its numbers one by one; `{{:?}}` also takes tuples, short arrays, and structs and enums that derive `Debug`",
                    part.map(|it| format!(", because of the `{it}` in it")).unwrap_or_default()
                ));
            }
            (None, None) => {
                return self.fail(format!(
                    "a kernel's message holds at most {VALUES} values of 64 bits, or twice as many of 32\nhelp: split it"
                ));
            }
        }
        let (shapes, mut values): (Vec<_>, _) =
            (shapes.into_iter().flatten().collect(), Vec::new());
        for ((place, ty), shape) in places.into_iter().zip(&shapes) {
            values.extend(self.gather(place, &ty, shape, is_packed)?);
        }
        let args = report.names.iter().cloned().zip(shapes).collect();
        let message =
            Message { is_panic: report.is_panic, format: report.format.clone(), args, is_packed };
        Ok((message, if is_packed { self.packed(&values) } else { values }))
    }

    pub(super) fn report(&mut self, report: &Report, args: &[Term]) -> Flow<Values> {
        let (message, values) = self.message(report, args)?;
        let site = self.site(message);
        if !report.is_panic {
            self.push(Kind::Print { site, values });
            return Ok(Vec::new());
        }
        self.push(Kind::Check(Check { holds: Value::FALSE, site, values }));
        self.finish(End::Unreachable)
    }
}
